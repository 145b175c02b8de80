"""The libraries that patlab needs, and the versions of them that are installed here."""

from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version


def constraints(name: str, python: str) -> list[str]:
    """Lines that pin a package's libraries to the versions here, on this Python and later ones.

    An older Python may not have these versions, so it is left to find its own. That goes for an
    older 3.x.y too: asked for a version that it cannot have, pip searches for many minutes.
    """
    lines = []
    for library, version in installed_versions(name).items():
        needs = SpecifierSet(",".join(metadata.metadata(library).get_all("Requires-Python", [])))
        floors = [
            need.version.removesuffix(".*") for need in needs if need.operator in (">=", "~=")
        ]
        floor = max([python, *floors], key=Version)
        lines.append(f"{library}=={version}; python_full_version >= '{floor}'")
    return lines


def requirements(name: str, extra: str = "") -> list[Requirement]:
    """What an installed package needs on this machine."""
    listed = map(Requirement, metadata.requires(name) or [])
    return [r for r in listed if not r.marker or r.marker.evaluate({"extra": extra})]


def installed_versions(name: str) -> dict[str, str]:
    """The version of every library that a package needs, directly or through another."""
    versions, seen, waiting = dict[str, str](), set(), requirements(name)
    while waiting:
        requirement = waiting.pop()
        library = canonicalize_name(requirement.name)
        try:
            version = Version(metadata.version(library))
        except metadata.PackageNotFoundError:  # conda leaves some out, or names them differently
            continue
        if not version.is_devrelease:  # an index has no such version to give
            versions[library] = version.public
        for extra in ("", *requirement.extras):
            if (library, extra) not in seen:
                seen.add((library, extra))
                waiting += requirements(library, extra)
    return dict(sorted(versions.items()))
