"""A fit that cannot fit in memory is refused, by the limits in a made-up /proc and /sys."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import firth
from firth.engine import memory

GB = 10**9


def meminfo(swap=0):
    return {"proc/meminfo": f"MemTotal: 8000000 kB\nMemAvailable: 10 kB\nSwapTotal: {swap} kB\n"}


V2 = {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": f"{GB}\n"}
V1 = {"proc/self/cgroup": "5:cpu:/\n4:memory:/hidden\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{GB}\n"}
ULIMIT = {
    "proc/self/limits": f"Max data size   unlimited   unlimited   bytes\nMax address space   {GB}   unlimited   bytes\n",
    "proc/self/status": "Name:\tpython\nVmSize:\t 3000 kB\nVmData:\t 2000 kB\n",
}


@pytest.fixture
def system(tmp_path, monkeypatch):
    def make(files):
        monkeypatch.setattr(memory, "ROOT", tmp_path)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return make


@pytest.mark.parametrize(
    ("files", "most", "whose"),
    [
        (meminfo(), 8_192_000_000, "this machine has 8.2 GB"),
        (meminfo(swap=1000), 8_193_024_000, "this machine"),
        (meminfo() | V2, GB, "cgroup"),
        (meminfo(swap=1000) | V2, GB + 1_024_000, "cgroup"),
        (meminfo(swap=1000) | V2 | {"sys/fs/cgroup/a/memory.swap.max": "0\n"}, GB, "cgroup"),
        (meminfo() | V1, GB, "cgroup"),
        (meminfo() | ULIMIT, GB - 1_024_000, "ulimit -v"),
    ],
)
def test_the_tightest_limit_decides_to_the_byte(system, files, most, whose):
    system(files)
    memory.require_memory(most, "")
    with pytest.raises(firth.SettingError, match=whose):
        memory.require_memory(most + 1, "")


def test_a_fit_is_refused_at_once_with_the_cure(system):
    system(meminfo() | V2)
    corpus = firth.Corpus.from_counts(scipy.sparse.identity(20_000, dtype=int, format="csr"))
    with pytest.raises(firth.SettingError, match=r"needs at least .* GB .* 1\.0 GB\. Lower `n_topics=`.*`max_words=`"):
        firth.LDA(10_000).fit(corpus)


@pytest.mark.parametrize(
    "model", [firth.LDA(40, max_iter=1), firth.LSA(40), firth.SphericalKMeans(40, max_iter=1)], ids=lambda m: m.kind
)
def test_the_estimate_is_never_more_than_a_fit_takes(model):
    corpus = firth.Corpus.from_counts(np.random.default_rng(0).poisson(0.02, (600, 400)))
    model.fit(corpus)  # compiles
    tracemalloc.start()
    model.fit(corpus)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.doc_topic_.nbytes <= model._memory_needed(corpus) <= peak
