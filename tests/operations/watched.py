"""An encoder plugin around the tiny BERT, through which tests count, hold up and poison work."""

import os
import signal
import time
from pathlib import Path
from uuid import uuid4

from hotter_rerank.embeddings.bert import open_bert

RAISES, KILLS = "xxraises", "xxkills"  # a page with one of these words does that


def wait_for(condition, seconds=120):
    """Poll until `condition` gives something, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Watch:
    """The folder through which a test and its encoders, in any process, talk."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.training = {"encoder": f"watched:{folder}"}

    def install(self, bert):
        """Register the plugin for processes that have the folder on their path."""
        (self.folder / "bert").symlink_to(bert)
        info = self.folder / "watched-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: watched\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[hotter_rerank.encoders]\nwatched = {__name__}:Watched\n")

    def reset(self):
        self.release()
        (self.folder / "encoded").write_text("")

    def encoded(self):
        """How many texts were encoded since `reset`."""
        return (self.folder / "encoded").stat().st_size

    def hold(self, after=0):
        """Stop every batch that begins once `after` more texts are encoded."""
        draft = self.folder / uuid4().hex
        draft.write_text(str(self.encoded() + after))
        draft.rename(self.folder / "gate")

    def held(self, count=1):
        """Wait until that many processes have stopped in mid-batch, and return their ids."""
        wait_for(lambda: len(list(self.folder.glob("held-*"))) >= count)
        return [int(path.name.removeprefix("held-")) for path in self.folder.glob("held-*")]

    def release(self):
        for path in [self.folder / "gate", *self.folder.glob("held-*")]:
            path.unlink(missing_ok=True)

    def pass_gate(self):
        try:
            is_shut = self.encoded() >= int((self.folder / "gate").read_text())
        except FileNotFoundError:
            return
        if is_shut:
            (mark := self.folder / f"held-{os.getpid()}").touch()
            wait_for(lambda: not (mark.exists() and (self.folder / "gate").exists()))
            mark.unlink(missing_ok=True)


class Watched:
    def __init__(self, folder, layer, threads):
        self._watch = Watch(folder)
        self._bert = open_bert(Path(folder, "bert"), layer, 1)
        self.dimensions, self.identity = self._bert.dimensions, self._bert.identity

    def encode(self, texts):
        if len(texts) > 1:  # queries come alone
            self._watch.pass_gate()
        for text in texts:
            if RAISES in text:
                raise ValueError("this page is poison")
            if KILLS in text:
                os.kill(os.getpid(), signal.SIGKILL)
        with (self._watch.folder / "encoded").open("a") as tally:
            tally.write("." * len(texts))
        return self._bert.encode(texts)
