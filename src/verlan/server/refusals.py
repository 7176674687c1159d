"""How the guard says no: JSON to a program, and a page to someone who opened the address in a browser."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

STYLE_SHEET = "/static/base.css"
"""It needs no token, since the page that asks for the token uses it."""

_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{title}} · Verlan</title>
<link rel="stylesheet" href="{STYLE_SHEET}">
<main><section class="card stack refusal"><h1>{{title}}</h1>{{content}}</section></main>
</html>
"""
# With no action, the form keeps the path and the fragment, which holds a shared post or an annotator's key.
_TOKEN_FORM = """
<p>Whoever started the server gave it one, as <code>VERLAN_TOKEN</code> or <code>--token</code>.</p>
<form class="row">
<label for="token">Token</label> <input id="token" name="token" type="password" required autofocus>
<button class="primary">Open</button>
</form>"""
_WRONG_TOKEN = '<p class="notice bad" role="alert">That is not the token of this server.</p>'


def refusal(request: Request, status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    """An answer whose `detail` names the cause in one sentence."""
    if not _is_from_address_bar(request):
        return JSONResponse({"detail": detail}, status, headers)
    page = _PAGE.format(title="This page cannot be shown", content=f"<p>{escape(detail)}</p>")
    return HTMLResponse(page, status, headers)


def token_refusal(request: Request) -> Response:
    """The answer to a request with no token, or a wrong one."""
    headers = {"WWW-Authenticate": "Bearer"}
    if not _is_from_address_bar(request):
        detail = "Send the server's token as 'Authorization: Bearer TOKEN', or add ?token=TOKEN in a browser."
        return refusal(request, 401, detail, headers)
    content = _WRONG_TOKEN * ("token" in request.query_params) + _TOKEN_FORM
    return HTMLResponse(_PAGE.format(title="This server needs its token", content=content), 401, headers)


def _is_from_address_bar(request: Request) -> bool:
    # Java's own client puts text/html first in what it accepts, but only browsers name XHTML.
    return request.method == "GET" and "application/xhtml+xml" in request.headers.get("accept", "")
