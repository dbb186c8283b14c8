"""Finding things on the page as a person would: by their roles and names."""

from playwright.sync_api import expect


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def row(scope, text):
    return scope.locator(".note, tbody tr").filter(has_text=text)


def note_texts(scope):
    return scope.locator(".note-body > .text")


def expand(opener):
    """Waits for what it opens. A click is lost if its target moves between the press and the release."""
    opener.click()
    expect(opener.page.locator(".loading")).to_have_count(0)


def submit(page, action, **values):
    """Fills the open dialog's fields, named by their labels, and presses its button."""
    dialog = page.get_by_role("dialog")
    for label, value in values.items():
        control = dialog.get_by_label(label, exact=True)
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(value)
    button(dialog, action).click()
    return dialog


def lose_the_next_answer(page, operation):
    """The server gets the request, and the page gets no answer."""

    def relay(route):
        if operation not in route.request.post_data:
            return route.fallback()
        route.fetch()
        route.abort()
        return page.unroute("/graphql")

    page.route("/graphql", relay)
