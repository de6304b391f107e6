"""What the tests of `run` ask of a result."""


def errors_of(result):
    return [finding for finding in result.findings if finding.severity == "error"]


def summary(result):
    """The ids of the errors or the events behind them, or else the verdict."""
    names = [finding.get("injected", finding.id) for finding in errors_of(result)]
    return " ".join(sorted(names)) or result.verdict


def lines_of(result):
    return {site.line for finding in errors_of(result) for site in finding.sites}


def line_with(script, text):
    (line,) = (n for n, each in enumerate(script.read_text().splitlines(), 1) if text in each)
    return line
