"""Damage small files at random and read them, under a cap on memory and time. Not part of the suite.

python tests/fuzz.py SECONDS [SEED]

The first file to show each fault stays in the folder that is printed. After a crash, the cause is in `current.*`.
"""

import faulthandler
import io
import random
import re
import resource
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

from specimens import FOLDER

import firth

MOST_BYTES, MOST_SECONDS = 3_000_000_000, 20
SPLINTERS = [
    *(b"%d" % number for number in (0, -1, 2**31, 2**32, 2**63, 10**9, 10**30, 2_000_000)),
    *b'nan inf 1e999 1e-999 1.5 , : % # " { } [ ] ( ) - + . \\ null true \xff \0 \xc3 \xef\xbb\xbf \xd9\xa3'.split(),
    *(b" ", b"\t", b"\n", b"\r", b"\r\n", b"\n\n", b"9" * 5000, b"[" * 5000, b"\xff" * 4, b"\xff\xff\xff\x7f"),
]


def samples(folder):
    """The bytes of sound files, each under a name that tells its format, with the function that reads it."""
    corpus, vectors, model = (
        firth.load(FOLDER / "format-1" / f"{name}.firth") for name in ("corpus", "vectors", "lda")
    )
    made = {}
    for name in ("v.txt", "v.bin", "v.glove", "v.vec.gz"):
        vectors.write(folder / name)
        made[name] = firth.WordVectors.read
    for format in ("ldac", "uci", "mm", "mallet"):
        firth.formats.export(corpus, folder / f"c.{format}", to=format)
        made[f"c.{format}"] = lambda path, format=format: firth.read(path, format=format).counts
    made["c.ldac.vocab"] = lambda path: firth.read(folder / "c.ldac", vocabulary=path)
    firth.formats.export(model, folder / "m.state", to="mallet-state")
    made["m.state"] = firth.formats.import_model
    table = corpus.metadata.with_columns(text=corpus.texts[:])
    for name, write in (("t.csv", table.write_csv), ("t.jsonl", table.write_ndjson), ("t.json", table.write_json)):
        write(folder / name)
        made[name] = firth.read
    found = {name: ((folder / name).read_bytes(), read) for name, read in made.items()}
    for name in ("corpus", "vectors-sparse", "dtm", "hlda"):
        found[f"{name}.firth"] = (FOLDER / "format-1" / f"{name}.firth").read_bytes(), firth.load
    for name, (data, read) in found.items():
        (folder / name).write_bytes(data)
        read(folder / name)
    return found


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        # Headers come first, and a ZIP file's directory last.
        start = rng.choice([rng.randrange(len(data) + 1), rng.randrange(60), max(0, len(data) - rng.randrange(300))])
        stop = start + rng.choice([0, 1, 1, 4, 30, len(data)])
        if rng.random() < 0.4 and (numbers := [*re.finditer(rb"\d+", data)]):
            start, stop = rng.choice(numbers[: rng.choice([4, len(numbers)])]).span()
        piece = rng.choice([b"", rng.choice(SPLINTERS), rng.choice(SPLINTERS), rng.randbytes(1), data[start:stop] * 2])
        data = data[:start] + piece + data[stop:]
    return data


def repacked(data, rng):
    """With sound checksums, and one member damaged. Parquet is left alone, since its parser is not ours."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        chosen = rng.choice([name for name in old.namelist() if name.endswith(".npy")] + ["firth.json"] * 4)
        for name in old.namelist():
            new.writestr(name, mutated(old.read(name), rng) if name == chosen else old.read(name))
    return packed.getvalue()


def fault_in(read, path):
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    try:
        read(path)
    except firth.FirthError as error:
        return f"a long message: {str(error)[:40]}" if len(str(error)) > 700 or str(error).count("\n") > 1 else None
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Polars' panics are no Exception.
        place = [frame for frame in traceback.extract_tb(error.__traceback__) if "firth" in frame.filename][-1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    finally:
        faulthandler.cancel_dump_traceback_later()
    return None


def main(seconds, seed=0):
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    warnings.simplefilter("ignore")
    folder, rng, tries, faults = Path(tempfile.mkdtemp(prefix="fuzz-")), random.Random(seed), Counter(), set()
    print(folder, flush=True)
    sound, spent = samples(folder), Counter()
    while spent.total() < seconds:
        data, read = sound[name := min(sound, key=spent.__getitem__)]
        start, path = time.monotonic(), folder / f"current.{name}"
        path.write_bytes((repacked if name.endswith(".firth") and rng.random() < 0.6 else mutated)(data, rng))
        if (fault := fault_in(read, path)) and fault not in faults:
            faults.add(fault)
            print(path.rename(folder / f"fault-{len(faults)}.{name}").name, fault, flush=True)
        path.unlink(missing_ok=True)
        tries[name] += 1
        spent[name] += time.monotonic() - start
    print(f"{len(faults)} faults in {tries.total():,} files: {dict(tries)}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
