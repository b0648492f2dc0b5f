"""The addresses that the app's page calls, each answered by one function."""

import json
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from termtide.app import actions, views
from termtide.app.projects import Projects
from termtide.app.uploads import TooLarge, limited, receive_file
from termtide.errors import InputError, TermtideError, explain
from termtide.report.page import assets

MOST_REQUEST_BYTES = 2**20


def make_app(projects: Projects) -> Starlette:
    """A function gets the project that its address names, and the request's values as keywords."""

    def calling(function: Callable[..., Any]) -> Callable[[Request], Awaitable[Response]]:
        checked = validate_call(config={"arbitrary_types_allowed": True})(function)

        def call(id: str | None, values: dict[str, Any]) -> Response:
            known = {"projects": projects} if "projects" in function.__annotations__ else {}
            found = checked(
                **values | known | ({} if id is None else {"project": projects.get(id)})
            )
            return found if isinstance(found, Response) else JSONResponse(found)

        async def endpoint(request: Request) -> Response:
            values = dict(request.query_params)
            if request.method == "POST":
                body = b"".join([part async for part in limited(request, MOST_REQUEST_BYTES)])
                values = _parse(body)
            return await run_in_threadpool(call, request.path_params.get("id"), values)

        return _told(endpoint)

    async def upload(request: Request) -> Response:
        project = await run_in_threadpool(projects.get, request.path_params["id"])
        return JSONResponse(await receive_file(project, request))

    def route(function: Callable[..., Any], method: str) -> Route:
        within = "/{id}" * ("project" in function.__annotations__)
        return Route(f"{within}/{function.__name__}", calling(function), methods=[method])

    page = files(__package__) / "page"
    scripts = "\n".join(
        path.read_text("utf-8")
        for path in sorted(page.iterdir(), key=str)
        if path.name.endswith(".js")
    )
    fixed = {
        "/": HTMLResponse((page / "app.html").read_text("utf-8")),
        "/app.js": Response(f"{scripts}\nawait start();", media_type="text/javascript"),
        "/app.css": Response(
            assets.styles() + (page / "app.css").read_text("utf-8"), media_type="text/css"
        ),
    }
    return Starlette(
        routes=[
            *(Route(path, response, methods=["GET"]) for path, response in fixed.items()),
            *(route(function, "GET") for function in views.ALL),
            *(route(function, "POST") for function in actions.ALL),
            Route("/{id}/upload", _told(upload), methods=["PUT"]),
        ]
    )


def _parse(body: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(body or "{}")}
    except (ValueError, TypeError, RecursionError):
        raise InputError("The request cannot be read. Load the page again.") from None


def _told(
    endpoint: Callable[[Request], Awaitable[Response]],
) -> Callable[[Request], Awaitable[Response]]:
    """Turn every failure into a sentence for the page."""

    async def attempt(request: Request) -> Response:
        try:
            return await endpoint(request)
        except ValidationError as error:
            first = error.errors()[0]
            reason = "it holds a control character" if "pattern" in first["type"] else first["msg"]
            return JSONResponse({"error": f"That cannot be used: {reason.lower()}."}, 400)
        except OSError as error:
            reason = (error.strerror or str(error)).lower()
            text = f"That was not done: {reason}. Your work so far is intact. Check the disk."
            return JSONResponse({"error": text}, 500)
        except Exception as error:
            status = 400 if isinstance(error, TermtideError) else 500
            return JSONResponse(
                {"error": explain(error)}, 413 if isinstance(error, TooLarge) else status
            )

    return attempt
