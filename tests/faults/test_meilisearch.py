import psutil
import pytest

from tests.search.index.test_process import delete
from tests.support.waiting import eventually


@pytest.mark.parametrize("fault", ["killed", "frozen", "deleted"])
@pytest.mark.process
def test_writes_and_briefings_go_on_and_the_index_recovers(spawn, times, fault):
    server = spawn(meili_url=None, meili_key=None)
    operator = server.operator
    saved = [operator.save("Parcel 7000 is owed to Ines", "PROMISE")["text"]]
    for round in range(1, 1 + times(1, 10)):
        server.settle()
        (child,) = (p for p in psutil.Process(server.process.pid).children() if p.status() != psutil.STATUS_ZOMBIE)
        if fault == "deleted":
            delete(server.data_dir / "meilisearch")
        else:
            child.kill() if fault == "killed" else child.suspend()
        saved.append(operator.save(f"Parcel {7000 + round} is owed to Ines", "PROMISE")["text"])
        assert len(operator.briefing("What is owed?")["openPromises"]) == len(saved)
        if fault == "frozen" and round == 1:
            child.resume()  # In later rounds the server has to replace it.
        else:
            eventually(lambda child=child: not child.is_running())
        server.settle()
        assert [operator.find(text.split()[1]) for text in saved] == [[text] for text in saved]
