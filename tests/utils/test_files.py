import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from kemeny import KemenyError
from kemeny.utils.files import replacing, write_bytes

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")
full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode(file, mode):
    path = file("old")
    path.chmod(mode)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert not scratch.stat().st_mode & 0o077
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


@posix
def test_a_new_file_has_the_usual_mode(file, tmp_path):
    write_bytes(tmp_path / "new", b"")
    assert (tmp_path / "new").stat().st_mode == file("").stat().st_mode


def test_a_failure_leaves_the_old_file_and_nothing_else(file, tmp_path):
    def interrupted():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    path = file("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "out.csv")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_bytes(pipe, b"rank")
    assert (os.read(reader, 9), pipe.is_fifo()) == (b"rank", True)
    os.close(reader)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(KemenyError, match="Cannot write"):
        write_bytes(tmp_path, b"")


@full_device
@pytest.mark.parametrize(
    "command", [["solve", "example"], ["generate", "uniform", "--judges", "999"]]
)
def test_a_full_standard_output_is_one_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "kemeny", *command], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2
    assert done.stderr == b"Cannot write the output: No space left on device.\n"
