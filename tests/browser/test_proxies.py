"""The main job through real proxies, all on loopback: `pytest -m proxy`."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.browser.driver import serving, wait_until
from tests.browser.fixtures import require
from textcnn import paths

pytestmark = pytest.mark.proxy

NGINX = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def listening(port, command, folder, **environment):
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (folder / "proxy.log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log
        )
    try:
        wait_until(lambda: process.poll() is not None or answers())
        assert process.poll() is None, (folder / "proxy.log").read_text()
        yield
    finally:
        process.terminate()
        process.wait()


def nginx(port, location, folder):
    program = require(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "nginx")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem"
    subprocess.run([*certify.split(), "-out", "cert.pem"], cwd=folder, check=True)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location))
    return listening(port, [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder)


def do_the_main_job(tab, folder):
    """Type, upload, train, reload, download and look inside."""
    page = tab.page
    tab.expect(page.locator(".lab-verdict")).to_be_visible()
    tab.type_sentence("The coffee was really wonderful")
    tab.expect(page.locator(".lab-verdict")).to_contain_text("positive")

    rows = (paths.ASSETS / "samples" / "opinions-en.tsv").read_bytes().splitlines(keepends=True)
    (folder / "mine.tsv").write_bytes(b"".join(rows[:201]))
    tab.go_to("Data")
    page.locator("input[type=file]").first.set_input_files(folder / "mine.tsv")
    tab.expect(page.locator(".lab-data-head")).to_contain_text("200")
    tab.press("Train on this data")
    tab.press("Start training")
    wait_until(lambda: not tab.address["run"].startswith("demo"))

    tab.reload()
    tab.expect(page.locator(".scores tbody td").first).to_be_visible()
    tab.chart("curves")
    page.get_by_text("Take it away").click()
    with page.expect_download() as started:
        tab.press("Download as a zip")
    assert started.value.path().read_bytes().startswith(b"PK")

    # The first page's address has no slash at its end, and Anatomy's script is not loaded yet.
    tab.go_to("Playground")
    tab.go_to("Anatomy")
    tab.expect(page.locator(".lab-anatomy [data-pooled] text:not(:empty)").first).to_be_visible()
    tab.go_to("Playground")
    tab.reload()
    tab.expect(page.locator(".lab-verdict")).to_be_visible()


@pytest.mark.parametrize("rewriting", [False, True], ids=["as documented", "host and path lost"])
def test_a_class_behind_nginx(rewriting, watched_tab, tmp_path):
    manual = (paths.ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    [location] = re.findall(r"(?s)```nginx\n(.*?)```", manual)
    port = free_port()
    url = f"https://localhost:{port}/textcnn"
    options = [f"--browser.serverAddress={url}"]
    if rewriting:
        location = re.sub(r"proxy_set_header Host .*", "", location.replace(":8501", ":8501/"))
    else:
        options.append("--server.baseUrlPath=textcnn")

    with (
        serving(tmp_path, *options, classroom=True, TEXTCNN_DATA=str(tmp_path)) as server,
        nginx(port, location.replace("8501", str(server.port)), tmp_path),
        watched_tab(server) as tab,
    ):
        printed = server.log.read_text(encoding="utf-8")
        assert f"URL: {url}/\n" in printed and "owner" not in printed
        server.url = url
        page = tab.open()
        [cookie] = [each for each in page.context.cookies() if each["name"].startswith("textcnn")]
        assert (cookie["path"], cookie["secure"]) == ("/textcnn", True)
        do_the_main_job(tab, tmp_path)


def test_one_user_behind_jupyter_server_proxy(watched_tab, tmp_path):
    port = free_port()
    command = [
        sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", f"--port={port}", "--allow-root",
        "--ServerApp.port_retries=0", "--ServerApp.base_url=/user/ann/",
    ]  # fmt: skip
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path / "jupyter"))
    with (
        serving(tmp_path, TEXTCNN_DATA=str(tmp_path)) as server,
        listening(port, command, tmp_path, JUPYTER_TOKEN="for-this-test", **folders),
        watched_tab(server) as tab,
    ):
        server.url = f"http://127.0.0.1:{port}/user/ann/proxy/{server.port}"
        tab.open(token="for-this-test")
        tab.follow()  # as one who has logged in
        do_the_main_job(tab, tmp_path)
