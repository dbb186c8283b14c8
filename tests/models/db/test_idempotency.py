from dataclasses import dataclass

from models.notes import saving


def test_a_retry_is_recognised_after_its_request_has_gained_a_field(agent, monkeypatch):
    @dataclass(frozen=True)
    class Later(saving.Draft):
        colour: str = "blue"

    def save_later(store, view, drafts, *arguments, save=saving.save, **options):
        return save(store, view, [Later(**vars(draft)) for draft in drafts], *arguments, **options)

    first = agent.save("It rained", "OUTCOME", key="once")
    monkeypatch.setattr(saving, "save", save_later)
    assert agent.save("It rained", "OUTCOME", key="once") == first
