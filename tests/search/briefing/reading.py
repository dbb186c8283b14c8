"""Reading a briefing as a model does: by its text."""

BRIEFING = """query($situation: String, $budget: Int! = 8000, $scope: String, $conversation: String,
    $inContext: Int! = 20, $matchesOnly: Boolean! = false) {
    briefing(scope: $scope, situation: $situation, maxCharacters: $budget, conversation: $conversation,
        inContext: $inContext, matchesOnly: $matchesOnly) { text standing situational overBudget } }"""


def brief(api, situation=None, **variables):
    return api(BRIEFING, situation=situation, **variables)


def section(text, name):
    """The entries under the heading with this name."""
    return [line for line in text.partition(f"## {name}")[2].partition("\n\n")[0].splitlines() if line.startswith("- ")]
