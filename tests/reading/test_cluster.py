import json
import subprocess
import sys

import pytest

import dokhae

# Ray reads its settings once a process, so each run gets its own.
KILLING = """
import json, os, pathlib, signal, sys
import psutil
from dokhae import load_dataset
from dokhae.reading.cluster import spread
from dokhae.reading.evaluation import Asking, answer_examples

examples, killed = load_dataset(sys.argv[1]).examples, pathlib.Path(sys.argv[2])

def work(reader, chunk):
    if chunk[0].id == "21" and not killed.exists():
        killed.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return answer_examples(reader, chunk, Asking())

answers, hosts, commands = [], set(), set()
for answer in spread(True, None, {}, work, [examples[n : n + 10] for n in range(0, 70, 10)]):
    if not answers:
        for child in psutil.Process().children(recursive=True):
            try:
                for link in child.net_connections():
                    hosts |= {end.ip for end in (link.laddr, link.raddr) if end}
                commands |= set(child.cmdline())
            except psutil.Error:
                pass
    answers.append(answer.text)
print(json.dumps([answers, sorted(hosts), sorted(commands)]))
"""


@pytest.fixture
def dataset(tmp_path):
    rows = [
        {
            "question": "몇 년에 문을 열었나?",
            "context": f"도서관은 {year}년에 문을 열었다.",
            "answer": f"{year}년",
        }
        for year in range(1900, 1970)
    ]
    (tmp_path / "years.json").write_text(json.dumps(rows))
    return tmp_path / "years.json"


def test_a_killed_worker_loses_and_doubles_nothing(reader, dataset, tmp_path):
    killed = tmp_path / "killed"
    printed = subprocess.check_output([sys.executable, "-c", KILLING, dataset, killed], text=True)
    answers, hosts, commands = json.loads(printed.splitlines()[-1])
    assert killed.exists()
    assert answers == list(dokhae.predict(dataset, model=reader).values())
    assert len(set(answers)) == 70
    assert hosts
    assert set(hosts) <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert not any(part.endswith("dashboard.py") for part in commands)


def test_the_command_gives_the_answers_of_one_process(reader, dataset, tmp_path):
    output = tmp_path / "out.json"
    command = [sys.executable, "-m", "dokhae", "predict", "--ray", dataset, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert json.loads(output.read_text("utf-8")) == dokhae.predict(dataset, model=reader)


def test_what_cannot_be_sent_is_refused_before_ray_starts(cli, reader, dataset, tmp_path):
    with pytest.raises(dokhae.InputError, match="give its model's name"):
        dokhae.predict(dataset, model=reader, ray=True)
    result = cli("predict", dataset, "-o", tmp_path / "out.json", "--ray", "--precision", "int3")
    assert (result.status, 'precision is "int3"' in result.err) == (2, True)
