"""A short cut for the commonest input: records that hold a text and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from tellapart.records.batch import Batch
from tellapart.records.source import Chunk
from tellapart.text.joined import BREAK, JoinedTexts

_START, _END = b'{"text":"', b'"}\n'
# Past this, the chunk is one long text, and a second copy of it would only cost memory.
_MOST_BYTES = 2 << 20


@dataclass
class PlainBatch(Batch):
    """Its records are never made: one stand-in, with the same field, serves for them all."""

    joined: Sequence[str] = ()

    def texts(self, name: str = "text") -> Sequence[str]:
        return self.joined


def parse_plain(chunk: Chunk) -> PlainBatch | None:
    """Parse the lines as one JSON string, in which any other field or slip is an error."""
    data, mark = chunk.data, BREAK.encode()
    if len(data) > _MOST_BYTES or not (data.startswith(_START) and data.endswith(_END)):
        return None
    inner = data.replace(_END + _START, mark)
    count = (len(data) - len(inner)) // len(_END + _START[1:]) + 1
    body = memoryview(inner)[len(_START) : -len(_END)]
    try:
        texts = JoinedTexts.at_breaks(orjson.loads(b"".join([b'"', mark, body, mark, b'"'])))
    except orjson.JSONDecodeError:
        return None
    numbers = range(chunk.first_line, chunk.first_line + count)
    if len(texts) != count or len(inner) < len(_START + _END):
        return None
    return PlainBatch(chunk.source, numbers, [{"text": ""}] * count, data, joined=texts)
