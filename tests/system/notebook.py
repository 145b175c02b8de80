"""Working a notebook in JupyterLab's page."""


def command(page, name, **arguments):
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def open_notebook(page, path):
    command(page, "docmanager:open", path=path)
    wait_until_idle(page, path)


def wait_until_idle(page, path):
    page.wait_for_function(
        """path => { const context = window.jupyterapp?.shell.currentWidget?.sessionContext
        return context?.path === path && context.session?.kernel?.status === "idle" }""",
        arg=path,
    )


def cell_with(page, text):
    return page.locator(".jp-CodeCell").filter(has_text=text).first
