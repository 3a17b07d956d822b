"""A lobby with no server before it."""

from hingeline.server.websocket import Outbox


async def stored(uploads, files):
    """`files` maps names to contents. Gives their source."""

    async def chunks(content):
        yield content

    async def each():
        for name, content in files.items():
            yield name, chunks(content)

    return await uploads.receive(each(), min(sum(map(len, files.values())), uploads.limits.size_bytes))


class Listener(Outbox):
    """A client that keeps all that it is sent."""

    def __init__(self):
        super().__init__()
        self.heard = []

    def send(self, message):
        self.heard.append(message)

    def all_of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]
