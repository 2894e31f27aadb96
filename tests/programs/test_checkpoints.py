"""The functions that write and read checkpoints and read plotfiles, and the files of each format version."""

import shutil
import struct
from pathlib import Path

import h5py
import numpy as np
from harness import ProgramTest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def checksum(values):
    """As docs/checkpoints.md defines it."""
    z = values.view(f"u{values.itemsize}").astype(np.uint64)
    z += np.arange(1, len(z) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        z = (z ^ z >> np.uint64(shift)) * np.uint64(factor)
    return z.sum()


def components(file):
    """For each level, its components' groups by name, in the order of the checksums."""
    levels = [{name: file["checkpoint/Level0"][name] for name in file["ashlar/names"][()].splitlines()}]
    while (level := file["checkpoint"].get(f"Level{len(levels)}")) is not None:
        levels.append({name.encode(): level[name] for name in sorted(level)})
    return levels


def description(file):
    """The words that the first checksum covers."""
    def words(item):
        if isinstance(item, bytes):
            return [len(item), *item]
        return struct.unpack("q", struct.pack("d", item)) if isinstance(item, float) else [int(item)]

    own, base = file["ashlar"].attrs, file["checkpoint"].attrs
    items = [own["format_version"], own["step"], own["time"], base["base_step"], base["base_time"], base["dt"]]
    for level, groups in enumerate(components(file)):
        grid = {**own, **file[f"ashlar/Level{level}"].attrs} if level else own
        items += [grid[name][axis] for axis in range(3) for name in ("domain_lo", "domain_hi", "lo", "hi", "periodic")]
        items += [] if level else [bytes(file["ashlar/inputs"][()])]
        for name, group in groups.items():
            items += [name, {"f8": b"double", "f4": b"float", "i4": b"int"}[group["values"].dtype.str[1:]]]
            items += [*group.attrs["nodal"], len(group["boxes"]), *group["boxes"][...].flat, *group["starts"]]
    for name, number in sorted(file["checkpoint"].get("numbers", {}).items()):
        items += [name.encode(), {"f8": b"double", "i8": b"int64"}[number.dtype.str[1:]], number[()]]
    return np.array([word for item in items for word in words(item)], dtype=np.int64)


def tree(path):
    """Every name, attribute and value in a file, but for the version of Ashlar and the corners that yt gets."""
    found = {}

    def add(name, item):
        for key, value in item.attrs.items():
            found[f"{name}@{key}"] = np.asarray(value).dtype, np.asarray(value).tobytes()
        found[name] = (item.dtype, item.shape, item[...].tobytes()) if isinstance(item, h5py.Dataset) else None

    with h5py.File(path) as file:
        file.visititems(add)
    del found["ashlar@version"]
    for side in ("left", "right"):
        found.pop(f"simulation_parameters@domain_{side}_edge", None)
    return found


class Checkpoints(ProgramTest):
    def test_the_fixtures_are_read_whole_on_any_layout(self):
        for ranks in (None, 4):
            self.launch("scenarios", "load", FIXTURES, ranks=ranks)
            self.launch("scenarios", "load_levels", FIXTURES, ranks=ranks)

    def test_the_checkpoint_fixture_is_as_documented(self):
        with h5py.File(FIXTURES / "checkpoint_v1.hdf") as file:
            groups = [file["checkpoint/Level0"][name] for name in file["ashlar/names"][()].splitlines()]
            self.assertEqual(list(file["checkpoint/checksums"]),
                             [checksum(description(file))] + [checksum(group["values"][...]) for group in groups])
            flux = groups[2]
            self.assertEqual((list(flux.attrs["nodal"]), len(flux["boxes"])), ([0, 1, 0], 8))
            for (i0, i1, j0, j1, k0, k1), start in zip(flux["boxes"], flux["starts"]):
                k, j, i = np.mgrid[k0:k1 + 1, j0:j1 + 2, i0:i1 + 1]
                expected = ((i - 3 + 100 * (j + 2) + 10000 * (k + 5)) / 3).astype(np.float32).ravel()
                np.testing.assert_array_equal(flux["values"][start:start + expected.size], expected)

    def test_new_files_match_the_fixtures_and_wrong_reads_are_refused(self):
        self.launch("scenarios", "save", ranks=3)
        for name in ("checkpoint_v1.hdf", "plot_v1.hdf"):
            self.assertEqual(tree(self.folder / name), tree(FIXTURES / name))
        messages = self.launch("scenarios", "misuse", ranks=3).stdout.splitlines()
        for message, words in zip(messages, (
            "cannot read checkpoint_v1.hdf: it has no component 'c', only 'a', '50% é', 'flux', 'count'",
            "'flux' is float in the file and double here",
            "'flux' is on y faces in the file and on y edges here",
            "it has no 'count' for",
            "the field of 'a' is const",
            "it is a plotfile, not a checkpoint",
            "it is a checkpoint, not a plotfile",
            "cannot read absent.hdf: No such file",
            "the boundary in x is periodic in the file and not periodic here",
        ), strict=True):
            self.assertIn(words, message)

    def test_the_checkpoint_of_several_levels_is_as_documented(self):
        with h5py.File(FIXTURES / "checkpoint_v2.hdf") as file:
            levels = components(file)
            self.assertEqual([list(level) for level in levels], [[b"u", b"flux"], [b"flux", b"u"], [b"flux", b"u"]])
            sums = [checksum(group["values"][...]) for level in levels for group in level.values()]
            self.assertEqual(list(file["checkpoint/checksums"]), [checksum(description(file)), *sums])
            numbers = {name: number[()] for name, number in file["checkpoint/numbers"].items()}
            self.assertEqual(numbers, {"error": 1 / 3, "regrids": 2**53 + 1})
            finest, corner = levels[2][b"u"], file["ashlar/Level2"].attrs["domain_lo"]
            self.assertEqual(list(corner), [-12, 8, 20])
            for box, start in zip(finest["boxes"][...] + corner.repeat(2), finest["starts"]):
                k, j, i = np.mgrid[box[4]:box[5] + 1, box[2]:box[3] + 1, box[0]:box[1] + 1]
                np.testing.assert_array_equal(finest["values"][start:start + i.size],
                                              ((i + 100 * j + 10000 * k) / 3).ravel())

    def test_new_files_of_several_levels_match_the_fixtures_and_misuse_is_refused(self):
        self.launch("scenarios", "save_levels", ranks=3)
        for name in ("checkpoint_v2.hdf", "plot_v2.hdf"):
            self.assertEqual(tree(self.folder / name), tree(FIXTURES / name))
        with h5py.File(self.folder / "checkpoint_v2.hdf", "r+") as file:
            file["checkpoint/Level2/u/values"][5] += 1
        shutil.copy(FIXTURES / "checkpoint_v2.hdf", self.folder / "number.hdf")
        with h5py.File(self.folder / "number.hdf", "r+") as file:
            file["checkpoint/numbers/regrids"][()] = 7
        messages = self.launch("scenarios", "misuse_levels", ranks=3).stdout.splitlines()
        for message, words in zip(messages, (
            "the values of 'u' on level 2 do not match their checksum",
            "its description does not match its checksum",
            "does not refine",
            "all levels need one ratio, 2 or 4",
            "level 1 has other names than level 0",
            "does not lie on whole cells of level 0",
            "does not lie on whole cells of level 1",
            "'vtkGhostType' cannot name a component",
            "the ranks differ in a checkpoint's numbers",
            "it has 3 level",
        ), strict=True):
            self.assertIn(words, message)
        self.assertEqual(list(self.folder.glob("refused*")), [])

    def test_a_healthy_file_of_another_kind_is_not_called_damaged(self):
        h5py.File(self.folder / "empty.h5", "w").close()
        with h5py.File(self.folder / "other.h5", "w") as file:
            file["ashlar"] = file["VTKHDF/Points"] = [1, 2]
        shutil.copy(FIXTURES / "checkpoint_v1.hdf", self.folder / "header.h5")
        with h5py.File(self.folder / "header.h5", "r+") as file:
            del file["checkpoint"]
        foreign = "it is an HDF5 file, but not a plotfile or a checkpoint of Ashlar's"
        output = self.launch("scenarios", "refusals", "empty.h5", "other.h5", "header.h5").stdout
        self.assertEqual(output.splitlines(), [
            *[f"cannot read empty.h5: {foreign}"] * 3, *[f"cannot read other.h5: {foreign}"] * 3, "read",
            "cannot read header.h5: it has Ashlar's header, but is not a plotfile",
            "cannot read header.h5: it has Ashlar's header, but is not a checkpoint"])

    def test_shared_points_and_large_boxes(self):
        self.launch("scenarios", "round_trips", ranks=3)

    def test_truncations_and_bit_flips_are_refused_or_harmless(self):
        (self.folder / "checkpoint_v1.hdf").write_bytes((FIXTURES / "checkpoint_v1.hdf").read_bytes())
        result = self.launch("scenarios", "damage", 200, ranks=3)
        self.assertRegex(result.stdout, r"refused 1\d\d of 200")
        self.assertNotIn("HDF5", result.stderr)
