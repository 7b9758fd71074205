"""Links, pipes, devices, permissions, and the files that the runner writes beside the sinks."""

import os
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from workplace import PATIENCE, SANITIZED, node, numbers, sink, source

TEXT = "k,v\na,1\n"
COPY = [source("in.csv"), sink("out.csv")]


@pytest.fixture(autouse=True)
def files(place):
    place.write("in.csv", TEXT)
    place.write("out.csv", "old")


def test_a_file_keeps_its_mode_and_a_new_one_follows_the_umask(place):
    (place / "out.csv").chmod(0o604)
    place.run([*COPY, sink("new.csv")], shell='umask 027; exec "$@"')
    assert [stat.S_IMODE((place / name).stat().st_mode) for name in ("out.csv", "new.csv")] == [0o604, 0o640]


def test_a_file_keeps_its_access_list(place):
    name, nobody = "system.posix_acl_access", 0xFFFFFFFF
    entries = [(0x01, 6, nobody), (0x02, 6, 12345), (0x04, 0, nobody), (0x10, 6, nobody), (0x20, 0, nobody)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(place / "out.csv", name, access)
    except OSError:
        pytest.skip("this file system has no access lists")
    place.run(COPY)
    assert (place.text("out.csv"), os.getxattr(place / "out.csv", name)) == (TEXT, access)


@pytest.mark.parametrize("target", ["out.csv", "missing/out.csv"])
def test_a_symbolic_link_stays_and_its_target_changes(place, target):
    (place / "link.csv").symlink_to(target)
    place.run([source("in.csv"), sink("link.csv")])
    assert (place / "link.csv").is_symlink() and place.text(target) == TEXT


def test_an_output_may_be_the_input(place):
    place.write("in.csv", numbers(5000))
    place.run([source("in.csv"), node("twice", "union", ["in", "in"]), sink("in.csv", "twice")], "--batch-rows", 100)
    assert place.text("in.csv") == numbers(5000) + numbers(5000).removeprefix("k,v\n")


def test_named_pipes_and_the_null_device(place):
    for name in ("from", "to"):
        os.mkfifo(place / name)
    shell = 'cat in.csv >from & cat to >out.csv & "$@" && wait'
    place.run([source("from"), sink("to"), sink("/dev/null")], shell=shell)
    assert place.text("out.csv") == TEXT and (place / "to").is_fifo() and Path("/dev/null").is_char_device()


@pytest.mark.parametrize(("path", "descriptor"), [("-", 1), ("/dev/stdout", 1), ("/dev/fd/3", 3)])
def test_a_file_that_the_shell_appends_to_keeps_its_start(place, path, descriptor):
    place.run([source("in.csv"), sink(path)], shell=f'"$@" {descriptor}>>out.csv')
    assert place.text("out.csv") == "old" + TEXT


@pytest.mark.parametrize("closed", ["2>&-", "<&- 2>&-", "<&- >&- 2>&-"])
def test_no_log_reaches_a_file_when_standard_error_is_closed(place, closed):
    place.run(COPY, "--log-level", "debug", shell=f'"$@" {closed}')
    assert place.text("out.csv") == TEXT


def test_rows_for_a_closed_standard_output_fail_the_run(place):
    assert "standard output" in place.run([*COPY, sink("-")], shell='"$@" <&- >&-', expect=1).stderr
    assert place.text("out.csv") == "old"


@pytest.mark.parametrize("flag", ["--summary", "--report", "--log-file"])
@pytest.mark.parametrize("path", ["in.csv", "out.csv", "package.json"])
def test_no_account_of_a_run_replaces_one_of_its_files(place, flag, path):
    before = place.contents()
    place.run(COPY, flag, path, expect=2)
    assert place.contents() == before and "csv_sink" in place.text("package.json")


@pytest.mark.parametrize("shell", ['"$@" --summary /dev/full', '"$@" --report /dev/full', '"$@" 2>/dev/full'])
def test_a_run_that_has_committed_exits_with_0(place, shell):
    done = place.run(COPY, shell=shell)
    assert place.text("out.csv") == TEXT and ("2>" in shell or "cannot write /dev/full" in done.stderr)


def test_a_closed_pipe_ends_the_run_quietly(place):
    place.write("in.csv", numbers(200_000))
    done = place.run([*COPY, sink("-")], shell='set -o pipefail; "$@" | head -n 1', expect=141)
    assert (done.stdout, done.stderr, place.text("out.csv")) == (b"k,v\n", "", "old")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_run_that_waits_for_its_input(place, number):
    before = place.contents()
    with place.start([source("-", skip=0), sink("out.csv"), sink("/dev/stdout")], stdin=subprocess.PIPE) as run:
        run.stdin.write(TEXT.encode())
        run.stdin.flush()
        assert run.stdout.read(len(TEXT)).decode() == TEXT
        run.send_signal(number)
        assert run.wait(PATIENCE) in (128 + number, -signal.SIGKILL)
    assert place.contents() == before


@pytest.mark.skipif(SANITIZED, reason="measures memory")
def test_a_slow_reader_holds_back_an_endless_input_and_a_signal_still_ends_the_run(place):
    with (
        subprocess.Popen(["yes", "a" * 100 + ",b"], stdout=subprocess.PIPE) as endless,
        place.start([source("-", header=0), sink("-"), sink("out.csv")], "--threads", 2, stdin=endless.stdout) as run,
    ):
        for _ in range(1000):  # Python adds far more slowly than the runner copies
            assert sum(run.stdout.read(1 << 16)) > 0
        status = Path(f"/proc/{run.pid}/status").read_text()
        run.terminate()
        assert run.wait(PATIENCE) == 143
    assert int(status.split("VmHWM:")[1].split()[0]) < 100 * 1024
    assert place.text("out.csv") == "old"
