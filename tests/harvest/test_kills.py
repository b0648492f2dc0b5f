import subprocess
import sys

import harvest_kills
import pytest
from harvest_server import numbers


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and kills with SIGKILL")
def test_a_harvest_killed_at_any_moment_resumes_to_the_same_file(source, output, server):
    server.page = 20
    server.scrolling = source == "crossref"
    command = [sys.executable, harvest_kills.__file__, source, output.parent, output.name]
    subprocess.run(command, check=True)

    whole = output.parent / "0" / output.name
    assert numbers(whole) == list(range(1000, 1045))
    folders = list(output.parent.iterdir())
    assert len(folders) > 12
    for folder in folders:
        assert [file.name for file in folder.iterdir()] == [output.name]
        assert (folder / output.name).read_bytes() == whole.read_bytes()
