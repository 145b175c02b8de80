"""The libraries that patlab needs, and the versions of them that are installed here."""

from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version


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
