import errno
import shutil
from pathlib import Path

import pytest

from stylechange.utils.errors import InputError
from stylechange.utils.files import list_files, read_json, write_atomically, write_bytes, write_json


def test_write_atomically_keeps_old_file_on_failure(tmp_path):
    write_json(tmp_path / "a.json", {"kept": True})
    with pytest.raises(RuntimeError), write_atomically(tmp_path / "a.json") as temporary:
        temporary.write_text("half of a")
        raise RuntimeError
    assert [read_json(file) for file in tmp_path.iterdir()] == [{"kept": True}]


def test_write_atomically_names_target_on_full_disk(tmp_path):
    with pytest.raises(OSError) as raised, write_atomically(tmp_path / "report.html"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.errno == errno.ENOSPC
    assert raised.value.filename == str(tmp_path / "report.html")


def test_write_bytes_omits_temporary_path_from_error(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OSError, match="taken") as raised:
        write_bytes(tmp_path / "taken", b"")
    assert ".part" not in str(raised.value)


def test_write_atomically_preserves_unrelated_error_filename(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), write_atomically(tmp_path / "out"):
        (tmp_path / "absent").read_text()


def test_read_json_ignores_byte_order_mark(tmp_path):
    write_bytes(tmp_path / "a.json", '{"kept": true}'.encode("utf-8-sig"))
    assert read_json(tmp_path / "a.json") == {"kept": True}


@pytest.fixture
def archive(tmp_path):
    for name in ("train/a.json", "train/.DS_Store", "validation/b.json"):
        write_bytes(tmp_path / "data" / name, b"{}")
    return Path(shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "data"))


def test_list_files_accepts_path_inside_zip(archive):
    assert list(map(str, list_files(archive / "train"))) == ["packed.zip/train/a.json"]
    with pytest.raises(InputError, match="test: no such directory or zip"):
        list_files(archive / "test")


def test_list_files_names_truncated_zip(archive):
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(InputError, match="packed.zip: .* cut off"):
        list_files(archive)
