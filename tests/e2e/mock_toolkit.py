"""A CUDA toolkit for tests that have none. Its nvcc is the C compiler, and its cuobjdump prints the listing of
cuda/fill.cu. SOURCE is a C program that does what nvcc's code would do to launch that kernel. The stand-in runtime and
the emulator are the real ones, and a program takes a twentieth of the time to build."""

import os
import shutil
from pathlib import Path
from unittest import mock

from harness import ROOT, WARPFARM, Case

CUDA = ROOT / "tests/e2e/cuda"

NVCC = """#!/bin/sh
[ "$1" = --version ] && echo "Cuda compilation tools, release ${RELEASE:-13.0}" && exit
echo "$*" >>"$TOOLKIT/compiled"
for word; do
  shift
  case $word in
  -gencode* | -cudart | shared | -lineinfo | --frandom-seed*) ;;
  *) set -- "$@" "$word" ;;
  esac
done
exec cc -w -x c "$@" -L"$TOOLKIT" -l:libcudart.so.13 -Wl,--allow-shlib-undefined
"""

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef THREADS
#define THREADS 32
#endif
#ifndef TRIPS
#define TRIPS 1
#endif
#if TRIPS == 13
#error thirteen is unlucky
#endif
typedef struct { unsigned x, y, z; } dim3;
void *__cudaRegisterFatBinary(void *);
static char fatbin[1 << 16], stub;
static struct { int magic, version; void *fatbin; } wrapper = {0, 1, fatbin};

int main(int argc, char **argv) {
  int trips = TRIPS, sms, *out, host[256] = {0};
  void *arguments[] = {&trips, &out};
  fread(fatbin, 1, sizeof fatbin, fopen(getenv("FATBIN"), "r"));
  __cudaRegisterFunction(__cudaRegisterFatBinary(&wrapper), &stub, "fill");
  fprintf(fopen(getenv("RUNS"), "a"), "%d\n", getppid());
  cudaDeviceGetAttribute(&sms, 16, 0);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(out, host, sizeof host, 1);
  /* MORE */
  for (int i = 0; i < (argc > 1 ? atoi(argv[1]) : 1); i++)
    cudaLaunchKernel(&stub, (dim3){1, 1, 1}, (dim3){THREADS, 1, 1}, arguments, 0L, 0L);
  cudaMemcpy(host, out, sizeof host, 2);
  printf("%d SMs, and thread 2 has %d\n", sms, host[2]);
  return trips == 7 ? 3 : 0;
}
"""


def source_with(code: str) -> str:
    """SOURCE, with statements before its launches."""
    return SOURCE.replace("/* MORE */", code)


def make_toolkit(folder: Path) -> dict[str, str]:
    """Fills folder/toolkit, and gives the variables that use it, with a cache in folder/cache."""
    toolkit = folder / "toolkit"
    toolkit.mkdir()
    programs = {
        "nvcc": NVCC,
        "cuobjdump": f"#!/bin/sh\nexec cat '{CUDA}/fill.sass'\n",
        "nvdisasm": "#!/bin/sh\nexit 1\n",
    }
    for name, text in programs.items():
        (toolkit / name).write_text(text)
        (toolkit / name).chmod(0o755)
    (toolkit / "libcudart.so.13").symlink_to(Path(WARPFARM).with_name("cuda_stand_in.so"))
    return {
        "PATH": f"{toolkit}:{os.environ['PATH']}",
        "TOOLKIT": str(toolkit),
        "FATBIN": str(CUDA / "fill.fatbin"),
        "RUNS": str(toolkit / "run"),
        "WARPFARM_CACHE": str(folder / "cache"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",  # the programs are built without the sanitizer
    }


class ToolkitCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.toolkit = self.folder / "toolkit"
        (self.folder / "tmp").mkdir()
        self.set_variables(**make_toolkit(self.folder), TMPDIR=str(self.folder / "tmp"))

    def set_variables(self, **values: str) -> None:
        patch = mock.patch.dict(os.environ, values)
        patch.start()
        self.addCleanup(patch.stop)

    def lines(self, name: str) -> list[str]:
        """Of `compiled` or `run`, since the last call."""
        path = self.toolkit / name
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def work_done(self) -> tuple[int, int]:
        """How many programs were compiled, and how many run, since the last call."""
        return len(self.lines("compiled")), len(self.lines("run"))

    def empty_cache(self) -> None:
        shutil.rmtree(self.folder / "cache")


if __name__ == "__main__":  # for a shell: makes the toolkit and fill.cu here, and prints the variables
    Path("fill.cu").write_text(SOURCE)
    print(*(f"{name}={value}" for name, value in make_toolkit(Path.cwd()).items()), sep="\n")
