"""find_package(isotach) and `cmake --install` follow CMake's conventions. Nothing is compiled."""

import os
import subprocess
from pathlib import Path

import pytest

import isotach

ROOT = Path(__file__).resolve().parents[2]
NO_MPI = "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"


def cmake(*arguments, cwd=None, **variables):
    done = subprocess.run(["cmake", *arguments], cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def succeed(*arguments, **options):
    status, output = cmake(*arguments, **options)
    assert status == 0 and "Warning" not in output, output
    return output


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    """Configures the checkout with the given folders, and returns its build folder."""
    build = tmp_path_factory.mktemp("build")

    def configure(include="include", data="share"):
        folders = f"-DCMAKE_INSTALL_INCLUDEDIR={include}", f"-DCMAKE_INSTALL_DATADIR={data}"
        succeed("-S", ROOT, "-B", build, "-GNinja", "-DBUILD_TESTING=OFF", "-DISOTACH_MPI=OFF", *folders)
        return build

    return configure


@pytest.fixture(scope="module")
def prefix(configured, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    succeed("--install", configured(), "--prefix", folder)
    return folder


@pytest.fixture
def project(tmp_path):
    """The arguments that configure a project of the given commands."""

    def write(commands, languages="CXX"):
        opening = f"cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES {languages})\n"
        (tmp_path / "CMakeLists.txt").write_text(f"{opening}{commands}\n")
        return "-S", tmp_path, "-B", tmp_path / "user", "-GNinja", "--no-warn-unused-cli"

    return write


def assert_headers(project, package, headers):
    ask = """find_package(isotach 0.1 REQUIRED)
        get_target_property(folder isotach::isotach INTERFACE_INCLUDE_DIRECTORIES)
        message(STATUS "<${folder}>")"""
    assert f"<{headers}>" in succeed(*project(ask), f"-Disotach_DIR={package}")
    assert (headers / "isotach/isotach.hpp").is_file()


@pytest.mark.parametrize(("include", "data"), [("include/isotach-0", "lib"), ("my headers", "deep/in/data")])
def test_an_installation_with_its_own_folders_can_be_moved(configured, project, tmp_path, include, data):
    succeed("--install", configured(include, data), "--prefix", "first", cwd=tmp_path)
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    assert {path.name for path in moved.iterdir()} == {include.split("/")[0], data.split("/")[0]}
    assert_headers(project, moved / data / "cmake/isotach", moved / include)


@pytest.mark.parametrize("absolute", ["include", "data"])
def test_a_folder_may_lie_outside_the_prefix(configured, project, tmp_path, absolute):
    folders = {"include": "include", "data": "share", absolute: tmp_path / "outside"}
    build = configured(**folders)
    for name in "one", "another/prefix":
        succeed("--install", build, "--prefix", tmp_path / name)
    last = tmp_path / "another/prefix"
    assert_headers(project, last / folders["data"] / "cmake/isotach", last / folders["include"])


def test_a_staged_installation_works_in_place(configured, project, tmp_path):
    succeed("--install", configured(include="inc"), "--prefix", tmp_path / "final", DESTDIR=str(tmp_path / "stage"))
    staged = Path(f"{tmp_path}/stage{tmp_path}/final")
    assert not (tmp_path / "final").exists()
    assert_headers(project, staged / "share/cmake/isotach", staged / "inc")


@pytest.mark.parametrize(
    ("components", "cause"),
    [
        ("no_such_thing", "no component 'no_such_thing'"),
        ("MPI", "it has mpi and netcdf"),
        ("mpi", "isotach::mpi needs MPI"),
        ("netcdf", "isotach::netcdf needs the NetCDF C library"),
    ],
)
def test_a_required_component_that_is_absent_fails_with_its_cause(prefix, project, components, cause):
    arguments = project(f"find_package(isotach REQUIRED COMPONENTS {components})")
    status, output = cmake(
        *arguments, f"-DCMAKE_PREFIX_PATH={prefix}", NO_MPI, "-DCMAKE_DISABLE_FIND_PACKAGE_netCDF=ON"
    )
    assert status != 0 and cause in output


def test_the_netcdf_component_takes_the_library_under_its_root(prefix, project, tmp_path):
    for file in tmp_path / "netcdf/include/netcdf.h", tmp_path / "netcdf/lib/libnetcdf.so":
        file.parent.mkdir(parents=True)
        file.touch()
    ask = """find_package(isotach REQUIRED COMPONENTS netcdf)
        get_target_property(linked isotach::netcdf INTERFACE_LINK_LIBRARIES)
        message(STATUS "<${linked}>")"""
    output = succeed(*project(ask), f"-DCMAKE_PREFIX_PATH={prefix}", f"-DnetCDF_ROOT={tmp_path / 'netcdf'}")
    assert f"<isotach::isotach;{tmp_path}/netcdf/lib/libnetcdf.so" in output


def test_a_search_that_may_fail_reports_each_component(prefix, project):
    ask = """find_package(isotach QUIET COMPONENTS no_such_thing)
        if(isotach_FOUND OR TARGET isotach::isotach)
            message(FATAL_ERROR "found")
        endif()
        find_package(isotach REQUIRED OPTIONAL_COMPONENTS mpi other)
        message(STATUS "<${isotach_FOUND} ${isotach_mpi_FOUND} ${isotach_other_FOUND}>")"""
    assert "<1 FALSE FALSE>" in succeed(*project(ask), f"-DCMAKE_PREFIX_PATH={prefix}", NO_MPI)


def test_a_version_is_a_minimum_and_a_range_has_a_maximum(prefix, project):
    now = isotach.__version__
    wanted = {
        "0.1": 1,
        now: 1,
        f"{now} EXACT": 1,
        f"0.0.1...{now}": 1,
        "999": 0,
        "0.0.1 EXACT": 0,
        f"0.0.1...<{now}": 0,
    }
    ask = "".join(
        f'find_package(isotach {version} QUIET)\nmessage(STATUS "[{version}: ${{isotach_FOUND}}]")\n'
        for version in wanted
    )
    output = succeed(*project(ask), f"-DCMAKE_PREFIX_PATH={prefix}")
    assert all(f"[{version}: {found}]" in output for version, found in wanted.items()), output
