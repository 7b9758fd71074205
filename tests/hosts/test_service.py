"""samples/service, on a port of its own."""

import http.client
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ["ROWTURN_RUNNER"]).with_name("service")
PACKAGES = ROOT / "samples/service/packages"
ORDERS = (ROOT / "samples/orders/orders.csv").read_bytes()
HEADER = b"Shop,Product,Qty\n"


class Service:
    def __init__(self, packages, results, *flags):
        self.results = results
        self.process = subprocess.Popen([PROGRAM, packages, results, "--port", "0", *flags], stdout=subprocess.PIPE)
        self.address = self.process.stdout.readline().split()[-1].decode()

    def connect(self):
        return closing(http.client.HTTPConnection(self.address, timeout=120))

    def ask(self, method, path, body=None, **headers):
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def post(self, body, path="/packages/orders"):
        status, answer = self.ask("POST", path, body)
        return status, json.loads(answer)

    def reaches(self, **counts):
        deadline = time.monotonic() + 60
        while not counts.items() <= json.loads(self.ask("GET", "/status")[1]).items():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        return True

    def gauge(self, name):
        return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1])

    def open_files(self):
        return [link for link in Path(f"/proc/{self.process.pid}/fd").iterdir() if not link.is_socket()]


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*flags, packages=PACKAGES):
        started.append(Service(packages, tmp_path / "results", *flags))
        return started[-1]

    yield start
    for service in started:
        with service.process as process:
            process.terminate()


def begin_upload(connection):
    connection.putrequest("POST", "/packages/orders")
    connection.putheader("Content-Length", len(ORDERS) + 100)
    connection.endheaders(ORDERS)


def test_the_manuals_request_gives_counts_rejects_and_a_result(start):
    service = start()
    command = re.search("^curl .*", (ROOT / "docs/embedding.md").read_text(), re.MULTILINE)[0]
    command = command.replace("127.0.0.1:8080", service.address)
    report = json.loads(subprocess.check_output(command.split(), cwd=ROOT, env={"PATH": os.environ["PATH"]}))
    assert service.address.startswith("127.0.0.1:")
    assert (report["nodes"][1]["rows_in"], report["nodes"][1]["rows_out"], report["rejected"]) == (5, 2, 1)
    assert report["rejects"][0]["error_message"].startswith("the request, line 4:")
    assert service.ask("GET", report["result"]) == (200, (ROOT / "samples/orders/expected/stdout.csv").read_bytes())


def test_every_rejected_row_is_counted_and_the_first_are_listed(start):
    status, report = start().post(ORDERS + b"Station,Ham,\xff\n" * 150)
    assert (status, report["rejected"], len(report["rejects"])) == (200, 151, 100)


@pytest.mark.parametrize("body", [b"", b"a,b\n" + b"1,2\n" * 1_000_000, ORDERS + b"Harbour,Milk,1\n"], ids=len)
def test_a_failed_run_writes_nothing_and_leaves_the_next_alone(start, body):
    service = start()
    status, report = service.post(body)
    assert (status, report["status"], service.results.exists()) == (422, "failed", False)
    assert service.post(ORDERS)[0] == 200


def test_a_request_chooses_no_path(start, tmp_path):
    service = start()
    (tmp_path / "other.csv").write_text("private")
    assert service.post(ORDERS, f"/packages/orders?output={tmp_path}/mine.csv")[0] == 400
    assert service.post(ORDERS, "/packages/../packages/orders")[0] == 404
    assert service.post(ORDERS, "/status")[0] == 404
    assert service.ask("POST", "/packages/orders", ORDERS, **{"Content-Type": "multipart/form-data"})[0] == 415
    assert service.ask("GET", "/results/../other.csv")[0] == 404
    assert service.ask("GET", f"/results/{'0' * 32}.csv")[0] == 404
    assert [file.name for file in tmp_path.iterdir()] == ["other.csv"]


def test_runs_are_bounded_and_half_an_upload_commits_nothing(start):
    service = start("--runs", "1", "--wait", "0")
    with service.connect() as connection:
        begin_upload(connection)
        assert service.reaches(running=1)
        assert service.post(ORDERS)[0] == 503
    assert service.reaches(running=0, cancelled=1)
    assert not service.results.exists()
    assert service.post(ORDERS)[0] == 200


def test_a_client_that_leaves_after_its_upload_stops_the_run(start, tmp_path):
    os.mkfifo(tmp_path / "stalled")
    package = json.loads((PACKAGES / "orders.json").read_text())
    package["nodes"].append({"id": "stalled", "type": "csv_source", "path": "stalled", "skip": 0, "delimiter": ","})
    (tmp_path / "orders.json").write_text(json.dumps(package))
    with (tmp_path / "stalled").open("r+b", buffering=0) as stalled:
        stalled.write(b"a\n" * 200)  # for the check at the start
        service = start(packages=tmp_path)
        with service.connect() as connection:
            connection.request("POST", "/packages/orders", ORDERS)
            assert service.reaches(running=1)
        assert service.reaches(running=0, cancelled=1)
    assert not service.results.exists()


def test_a_faulty_package_stops_the_start(tmp_path):
    (tmp_path / "bad.json").write_text((PACKAGES / "orders.json").read_text().replace('"pivot"', '"pivit"'))
    done = subprocess.run([PROGRAM, tmp_path, tmp_path, "--port", "0"], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert re.search('bad.json: .*did you mean "pivot"', done.stderr)


def test_32_clients_get_their_own_results_in_flat_memory(start):
    service = start("--runs", "32")
    padding = b"x" * 200

    def client(number, blocks):
        def body(header, row):
            yield header
            for block in range(blocks):
                yield b"".join(row % (block, shop, padding, number) for shop in range(1000))

        status, report = service.post(body(HEADER, b"%03d%03d%s,Soda,%d\n"))
        expected = b"".join(body(b"Shop,Ham,Soda,Milk\n", b"%03d%03d%s,,%d,\n"))
        result = service.results / Path(report["result"]).name
        right = status == 200 and result.read_bytes() == expected
        result.unlink()
        return right

    peaks = []
    for blocks in (50, 100):  # 340 MB, which fills the buffers of every run, and then 680 MB
        with ThreadPoolExecutor(32) as pool:
            assert all(pool.map(client, range(32), [blocks] * 32))
        peaks.append(service.gauge("VmHWM"))
    assert peaks[1] - peaks[0] < 100_000


def test_a_thousand_runs_leak_nothing(start):
    service = start()

    def after(runs):
        assert [service.post(body)[0] for body in [ORDERS, b"a\n1\n"] * (runs // 2)] == [200, 422] * (runs // 2)
        assert service.reaches(running=0)
        return service.gauge("RssAnon"), service.gauge("Threads"), len(service.open_files())

    memory, threads, files = after(300)
    later_memory, later_threads, later_files = after(1000)
    assert later_files == files
    assert later_threads <= threads + os.cpu_count()
    assert later_memory - memory < 4_000
