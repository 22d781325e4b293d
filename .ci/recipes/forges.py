"""A stand-in on loopback for one forge, with pull request 7 of acme/infra and its comments."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = Any

TOKEN = "s3cret-t0ken"
ACTIONS_ID = 41898282


@dataclass(frozen=True)
class Api:
    """Paths, and the shapes of requests and answers."""

    credentials: tuple[str, str]
    pull: str
    listing: str
    create: str
    # The method and the path, with `{}` for the comment's number.
    edit: str
    # The answers that never change, by method and path.
    fixed: dict[str, tuple[int, Json]]
    head: Callable[[str], Json]
    page: Callable[[list[Json]], Json]
    comment: Callable[[int, str], Json]
    sent_text: Callable[[Json], str]


BEARER = ("authorization", f"Bearer {TOKEN}")
GITHUB_REPOSITORY = "/api/v3/repos/acme/infra"
GITHUB = Api(
    credentials=BEARER,
    pull=f"{GITHUB_REPOSITORY}/pulls/7",
    listing=f"{GITHUB_REPOSITORY}/issues/7/comments",
    create=f"{GITHUB_REPOSITORY}/issues/7/comments",
    edit=f"PATCH {GITHUB_REPOSITORY}/issues/comments/{{}}",
    fixed={
        "GET /api/v3/user": (403, {"message": "Resource not accessible by integration"}),
        "POST /api/graphql": (200, {"data": {"viewer": {"databaseId": ACTIONS_ID}}}),
    },
    head=lambda commit: {"head": {"sha": commit}},
    page=list,
    comment=lambda number, text: {"id": number, "body": text, "user": {"id": ACTIONS_ID, "login": "github-actions[bot]", "type": "Bot"}},
    sent_text=lambda sent: sent["body"],
)
MERGE_REQUEST = "/api/v4/projects/42/merge_requests/7"
GITLAB = Api(
    credentials=("private-token", TOKEN),
    pull=MERGE_REQUEST,
    listing=f"{MERGE_REQUEST}/notes",
    create=f"{MERGE_REQUEST}/notes",
    edit=f"PUT {MERGE_REQUEST}/notes/{{}}",
    fixed={"GET /api/v4/user": (200, {"id": 1})},
    head=lambda commit: {"sha": commit},
    page=list,
    comment=lambda number, text: {"id": number, "body": text, "author": {"id": 1}},
    sent_text=lambda sent: sent["body"],
)
AZURE_PULL = "/acme/1f/_apis/git/repositories/2e/pullRequests/7"
AZURE = Api(
    credentials=BEARER,
    pull=AZURE_PULL,
    listing=f"{AZURE_PULL}/threads",
    create=f"{AZURE_PULL}/threads",
    edit=f"PATCH {AZURE_PULL}/threads/{{}}/comments/1",
    fixed={"GET /acme/_apis/connectionData": (200, {"authenticatedUser": {"id": "build"}})},
    head=lambda commit: {"lastMergeSourceCommit": {"commitId": commit}},
    page=lambda threads: {"value": threads},
    comment=lambda number, text: {"id": number, "comments": [{"id": 1, "content": text, "author": {"id": "build"}}]},
    sent_text=lambda sent: sent.get("comments", [sent])[0]["content"],
)
CLOUD_PULL = "/2.0/repositories/acme/infra/pullrequests/7"
BITBUCKET_CLOUD = Api(
    credentials=BEARER,
    pull=CLOUD_PULL,
    listing=f"{CLOUD_PULL}/comments",
    create=f"{CLOUD_PULL}/comments",
    edit=f"PUT {CLOUD_PULL}/comments/{{}}",
    fixed={"GET /2.0/user": (403, {"error": {"message": "This API is not accessible by this authentication mechanism"}})},
    head=lambda commit: {"source": {"commit": {"hash": commit[:12]}}},
    page=lambda comments: {"values": comments},
    comment=lambda number, text: {"id": number, "content": {"raw": text}, "user": {"uuid": "{1}"}},
    sent_text=lambda sent: sent["content"]["raw"],
)
CENTER_PULL = "/rest/api/1.0/projects/acme/repos/infra/pull-requests/7"
BITBUCKET_DATA_CENTER = Api(
    credentials=BEARER,
    pull=CENTER_PULL,
    listing=f"{CENTER_PULL}/activities",
    create=f"{CENTER_PULL}/comments",
    edit=f"PUT {CENTER_PULL}/comments/{{}}",
    fixed={"GET /rest/api/1.0/application-properties": (200, {})},
    head=lambda commit: {"fromRef": {"latestCommit": commit}},
    page=lambda comments: {"values": [{"commentAction": "ADDED", "comment": one} for one in comments], "isLastPage": True},
    comment=lambda number, text: {"id": number, "version": 0, "text": text, "author": {"name": "jenkins"}},
    sent_text=lambda sent: sent["text"],
)


class Forge:
    def __init__(self, api: Api) -> None:
        self.api, self.head = api, ""
        self.comments: list[str] = []
        # Further answers that never change.
        self.fixed = dict(api.fixed)
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def serve(self) -> None:
                sent = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
                header, token = api.credentials
                line = f"{self.command} {self.path.split('?')[0]}"
                status, body = answer(line, sent) if self.headers[header] == token else (401, {})
                self.send_response(status)
                self.send_header("x-ausername", "jenkins")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_GET = do_POST = do_PUT = do_PATCH = serve

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        self.site = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def answer(self, line: str, sent: Json) -> tuple[int, Json]:
        api = self.api
        if line == f"GET {api.pull}":
            return 200, api.head(self.head)
        if line == f"GET {api.listing}":
            return 200, api.page([api.comment(number, text) for number, text in enumerate(self.comments)])
        if line == f"POST {api.create}":
            self.comments.append(api.sent_text(sent))
            return 201, api.comment(len(self.comments) - 1, self.comments[-1])
        for number in range(len(self.comments)):
            if line == api.edit.format(number):
                self.comments[number] = api.sent_text(sent)
                return 200, api.comment(number, self.comments[number])
        return self.fixed.get(line, (404, {"message": f"no route for {line}"}))
