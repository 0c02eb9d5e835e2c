"""Uses an installed warpfarm as its user would: outside the checkout, and without root.

test_install.py BUILD            installs that build under a prefix, and unpacks its two packages
test_install.py --prefix PREFIX  checks what is already there
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
ONLY_PREFIX = sys.argv[1] == "--prefix"
TARGET = Path(sys.argv[-1]).resolve()


def setUpModule():
    global SCRATCH
    SCRATCH = Path(tempfile.mkdtemp(prefix="warpfarm-install-"))
    SCRATCH.chmod(0o777)
    unittest.addModuleCleanup(shutil.rmtree, SCRATCH)


def run(*words, user=NOBODY, **environment):
    done = subprocess.run(
        words,
        cwd=SCRATCH,
        env=os.environ | {"HOME": str(SCRATCH)} | environment,
        capture_output=True,
        text=True,
        check=False,
        **user,
    )
    assert done.returncode == 0, f"{words} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


class Installed:
    """What holds for every kind of installation."""

    prefix: Path

    def warpfarm(self, *words):
        return run(self.prefix / "bin/warpfarm", *words)

    def libdir(self):
        return next(self.prefix.glob("lib*/**/libwarpfarm.so")).parent

    def assert_prints_the_programs_cycles(self, *words, **environment):
        point = json.loads(self.warpfarm("sim", "chain", "--arch=v100", "--set=sms=40", "--json", "--no-reruns"))
        self.assertEqual(run(*words, "chain", **environment), f"{point['cycles']} cycles\n")

    def test_an_example_job_runs(self):
        out = f"{type(self).__name__}.h5"
        self.warpfarm("run", self.prefix / "share/warpfarm/jobs/max-ipc.yaml", "--arch=gtx980", "-o", out)
        self.assertIn(",ok,", self.warpfarm("export", out))
        self.warpfarm("report", out, "-o", f"{out}.html")
        self.assertIn("<svg", (SCRATCH / f"{out}.html").read_text())

    def test_the_example_links_through_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "warpfarm", PKG_CONFIG_PATH=f"{self.libdir()}/pkgconfig")
        example = self.prefix / "share/warpfarm/examples/example.c"
        run("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", example, "-o", "example", *shlex.split(flags))
        self.assert_prints_the_programs_cycles("./example", LD_LIBRARY_PATH=str(self.libdir()))

    def test_python_finds_the_library_and_the_program(self):
        folder = str(self.prefix / "lib/python3/dist-packages")
        script = "import sys, warpfarm; print(warpfarm.simulate(sys.argv[1], arch='v100', sms=40)['cycles'], 'cycles')"
        self.assert_prints_the_programs_cycles(sys.executable, "-c", script, PYTHONPATH=folder)
        self.assertEqual(
            run(sys.executable, "-m", "warpfarm", "--version", PYTHONPATH=folder), self.warpfarm("--version")
        )

    def test_a_captured_program_gets_the_stand_in_runtime(self):
        tools = Path(tempfile.mkdtemp(dir=SCRATCH))
        tools.chmod(0o777)
        for name in "cuobjdump", "nvdisasm":
            (tools / name).symlink_to(shutil.which("false"))
        (tools / "app.c").write_text(
            "void cudaGraphCreate(void) __attribute__((weak));\nint main() { cudaGraphCreate(); }"
        )
        run("cc", "-fPIC", tools / "app.c", "-o", tools / "app")
        words = [self.prefix / "bin/warpfarm", "capture", "-o", "app.wfp", tools / "app"]
        said = run("sh", "-c", '! "$@" 2>&1', "sh", *words, PATH=f"{tools}:{os.environ['PATH']}")
        self.assertIn("CUDA graphs cannot be captured", said)

    def test_the_slurm_scripts_are_there(self):
        for script in (ROOT / "slurm").iterdir():
            copy = self.prefix / "share/warpfarm/slurm" / script.name
            self.assertEqual(copy.read_bytes(), script.read_bytes())
            self.assertEqual(os.access(copy, os.X_OK), os.access(script, os.X_OK))


class UnderAPrefix(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = TARGET
        if not ONLY_PREFIX:
            run("cmake", "--install", TARGET, "--prefix", "first", user={})
            cls.prefix = (SCRATCH / "first").rename(SCRATCH / "moved here")

    def commands(self):
        """Each command's options."""
        names = re.findall(r"^  (\S+)", self.warpfarm("--help").split("Commands:")[1].split("\n\n")[0], re.MULTILINE)
        self.assertLessEqual({"run", "sim"}, set(names))
        helps = {name: self.warpfarm(name, "--help").partition("Options:")[2].split("\n\n")[0] for name in names}
        return {name: re.findall(r"^  (-\S+)", text, re.MULTILINE) for name, text in helps.items()}

    def test_the_library_exports_its_header_and_nothing_else(self):
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", self.libdir() / "libwarpfarm.so").split()
        declared = re.findall(r"\b(wf_\w+)\(", (self.prefix / "include/warpfarm.h").read_text())
        self.assertEqual(sorted(exported), sorted(declared))
        self.assertNotRegex(run("readelf", "-d", self.libdir() / "libwarpfarm.so"), "libmpi|libhdf5")

    def test_the_example_links_through_cmake(self):
        """It asks for an earlier release, as projects that were written against that do."""
        (SCRATCH / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(mine C)\nfind_package(warpfarm 0.2 REQUIRED)\n"
            f'add_executable(mine "{self.prefix}/share/warpfarm/examples/example.c")\n'
            "target_link_libraries(mine warpfarm::warpfarm)\n"
        )
        run("cmake", "-B", "mine", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", "mine")
        self.assert_prints_the_programs_cycles("mine/mine")

    def test_the_callers_decimal_comma_changes_nothing(self):
        (SCRATCH / "comma").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
        # localedef warns of the missing categories, and then its status is 1.
        subprocess.run(["localedef", "-c", "-i", "./comma", "./xx"], cwd=SCRATCH, capture_output=True, check=False)
        (SCRATCH / "comma.c").write_text(
            "#include <locale.h>\n#include <stdio.h>\n#include <warpfarm.h>\nint main(void) {\n"
            '  if (!setlocale(LC_NUMERIC, "xx")) return puts("no locale") < 0;\n'
            '  wf_point *point = wf_point_new(wf_arch_open("./fast.yaml", 0), wf_workload_open("chain", 0), 0);\n'
            "  wf_result *result = wf_simulate(point, 0);\n"
            '  printf("%.1f", wf_result_number(result, "cycles", 0) / wf_result_number(result, "time_us", 0));\n}\n'
        )
        (SCRATCH / "fast.yaml").write_text("base: v100\nclock_mhz: 1234.5\n")
        run("cc", "comma.c", "-o", "in-comma", f"-I{self.prefix}/include", f"-L{self.libdir()}", "-lwarpfarm")
        printed = run("./in-comma", LOCPATH=str(SCRATCH), LD_LIBRARY_PATH=str(self.libdir()))
        if printed == "no locale\n":
            self.skipTest("localedef made no locale")
        self.assertEqual(printed, "1234,5")

    def test_the_man_page_has_every_command_and_option(self):
        page = self.prefix / "share/man/man1/warpfarm.1"
        self.assertEqual(run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', page), "")
        text = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=200n", page)
        sections = dict(part.split("\n", 1) for part in re.split(r"\n {3}(?=\w+\n)", text)[1:])
        for name, options in self.commands().items():
            for option in options:
                self.assertRegex(sections[name], rf"\n +{option}\s")
        self.assertRegex(text, r"EXIT STATUS\n +0 done")

    def complete(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _warpfarm "$1" "${@: -1}" "${@: -2:1}"; '
        completion = self.prefix / "share/bash-completion/completions/warpfarm"
        return run(
            "bash", "-c", script + 'echo "${COMPREPLY[@]}"', completion, self.prefix / "bin/warpfarm", *words
        ).split()

    def test_completion_has_every_command_and_option(self):
        commands = self.commands()
        self.assertEqual(self.complete(""), [*commands, "--help", "--version"])
        for name, options in commands.items():
            self.assertEqual(self.complete(name, "-"), [*options, "--help"])

    def test_completion_has_the_built_in_names(self):
        (SCRATCH / "chair.wfk").touch()
        self.assertEqual(self.complete("sim", "--json", "chai"), ["chain", "chair.wfk"])
        self.assertEqual(self.complete("run", "--arch", "=", "v1"), ["v100"])
        self.assertEqual(self.complete("run", "--set", "clock"), ["clock_mhz="])
        self.assertIn("ilp=", self.complete("run", "--set", "il"))
        self.assertEqual(self.complete("list", "me"), ["metrics"])
        self.assertEqual(self.complete("run", "-o", "max"), [])
        self.assertEqual(self.complete("run", "--arch", "v100,h1"), ["v100,h100"])
        self.assertEqual(self.complete("sim", "--set", "op", "=", "chai"), [])
        self.assertEqual(self.complete("export", "--table", ""), ["points", "parts"])
        self.assertEqual(self.complete("best", "--min", "time"), ["time_us"])
        self.assertEqual(self.complete("plot", "-x", "warps"), ["warps"])
        self.assertEqual(self.complete("query", "--baseline", "arc"), ["arch="])


def package(generator, pattern):
    # For Makefiles, cpack would first run make, under the feet of the other tests.
    options = ["-G", generator, "-B", SCRATCH / generator, "-D", "CPACK_CMAKE_GENERATOR=Ninja"]
    run("cpack", "--config", TARGET / "CPackConfig.cmake", *options, user={})
    return next((SCRATCH / generator).glob(pattern))


@unittest.skipIf(ONLY_PREFIX, "there is no build to pack")
class FromTheTarball(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tarball = package("TGZ", "warpfarm-*.tar.gz")
        run("tar", "xf", tarball)
        cls.prefix = SCRATCH / tarball.name.removesuffix(".tar.gz")


@unittest.skipIf(ONLY_PREFIX or not shutil.which("dpkg-shlibdeps"), "there is no build to pack, or no dpkg-dev")
class FromTheDeb(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.deb = package("DEB", "warpfarm_*.deb")
        run("dpkg-deb", "--extract", cls.deb, "unpacked")
        cls.prefix = SCRATCH / "unpacked/usr"

    def test_it_depends_on_the_package_of_each_library(self):
        depends = re.findall(r"(?:^|[,|] )([^ ,\n]+)", run("dpkg-deb", "--field", self.deb, "Depends"))
        dynamic = run("readelf", "-d", self.prefix / "bin/warpfarm", self.libdir() / "libwarpfarm.so")
        needed = {f"*/{name}" for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic)}
        self.assertGreater(len(needed), 5)
        owners = {}
        for line in run("dpkg-query", "--search", *needed).splitlines():
            owners.setdefault(f"*/{line.rsplit('/', 1)[1]}", set()).add(line.split(":")[0])
        self.assertEqual([name for name in needed if not owners[name] & set(depends)], [])
        self.assertEqual([name for name in depends if name.endswith("-dev")], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
