"""The files that a folder stands for, and those among several files that are one run of a sorter."""

import re
from collections.abc import Iterable
from pathlib import Path

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.content import Content, path_named
from kde_core.reading.limits import MAX_GROUPS
from kde_core.reading.roles.files import is_beside_spikes

Named = tuple[str, Content | dict[str, Content]]
"""A file with its content, or a sorter's files under one name."""

SPIKE_TIMES = "spike_times.npy"
ALF_TIMES = "spikes.times.npy"
OF_ALF = re.compile(r"(?:_[a-z]+_)?([a-zA-Z]+\.\w+)\.npy")
"""The International Brain Laboratory's files are named object.attribute.npy."""
ALF_TRIALS = re.compile(r"(?:_[a-z]+_)?trials\.table\.(?:pqt|parquet)")
OF_KILOSORT = re.compile(
    r"(?:spike_\w+|amplitudes|channel_\w+|pc_feature\w+|template\w+|similar_templates|whitening\w+|ops|kept_spikes)\.npy"
    r"|cluster_\w+\.[ct]sv|params\.py|(?:rez|chanMap)\w*\.mat|.*\.(?:dat|bin|meta|log|png)"
)
OF_NEUROSCOPE = re.compile(
    r"(?P<base>.+?)(?:\.(?P<before>\w{1,3}))?\.(?P<kind>res|clu|evt|xml|whl)(?:\.(?P<after>\w{1,3}))?"
)
"""As in base.res.1 or base.1.res. The group of a file of events has three letters."""
TABLES = (".csv", ".tsv", ".txt", ".mat", ".npy", ".npz", ".xlsx", ".json")


def gathered_files(sources: Iterable[tuple[str, Content]]) -> list[Named]:
    """The sources, with the files of each folder in its place, and with Kilosort's as one."""
    given, files = list(sources), list[Named]()
    folders = [content for _, content in given if isinstance(content, Path) and content.is_dir()]
    for name, content in given:
        inside: list[Named] = [(name, content)]
        if isinstance(content, Path) and content in folders:
            inside = _in_folder(name, content)
        # The events of several sortings are told apart by their folders.
        is_one_of_several = len(folders) > 1 and isinstance(inside[0][1], dict)
        files += [inside[0], *((f"{name}/{each}", held) for each, held in inside[1:])] if is_one_of_several else inside
    files = _with_neuroscope_sessions(files)
    names = [name for name, _ in files]
    if names.count(ALF_TIMES) == 1:
        alf = {name: content for name, content in files if not isinstance(content, dict) and _is_alf(name)}
        rest = [file for file in files if file[0] not in alf and not _is_kilosorts(file[0])]
        return [("ALF", alf), *rest]
    if SPIKE_TIMES not in names or not {"spike_clusters.npy", "spike_templates.npy", "params.py"} & set(names):
        return files
    if names.count(SPIKE_TIMES) > 1:
        raise InputError(f"There are several {SPIKE_TIMES}. Open the files of one run of the sorter.")
    own = {name: content for name, content in files if not isinstance(content, dict) and _is_kilosorts(name)}
    return [("Kilosort", own), *(file for file in files if file[0] not in own)]


def _with_neuroscope_sessions(files: list[Named]) -> list[Named]:
    """The files with those of each of Neuroscope's sessions as one, under the name that they share."""
    matches = {name: match for name, _ in files if (match := OF_NEUROSCOPE.fullmatch(name))}
    bases = [match["base"] for match in matches.values() if _is_sorted(match)]
    sessions: dict[str, dict[str, Content]] = {base: {} for base in bases}
    others = []
    for name, content in files:
        base = next((base for base in sessions if name in matches and name.startswith(f"{base}.")), None)
        if base is None or isinstance(content, dict):
            others.append((name, content))
        else:
            sessions[base][name] = content
    return [*sessions.items(), *others]


def _is_sorted(match: re.Match[str] | None) -> bool:
    """Whether a file's name is that of Neuroscope's times or clusters, which have the number of their group."""
    return bool(match and match["kind"] in ("res", "clu") and (match["before"] or match["after"] or "").isdecimal())


def _is_neuroscope(names: Iterable[str]) -> bool:
    """Whether some of these files are Neuroscope's times or clusters."""
    return any(_is_sorted(OF_NEUROSCOPE.fullmatch(name)) for name in names)


def _is_alf(name: str) -> bool:
    return bool(OF_ALF.fullmatch(name) or ALF_TRIALS.fullmatch(name))


def _is_kilosorts(name: str) -> bool:
    return bool(OF_KILOSORT.fullmatch(name)) and not (name.endswith(".dat") and is_beside_spikes(name))


def _in_folder(name: str, folder: Path) -> list[Named]:
    """Beside a sorter's output, which may be in a folder below, only files named as events or behaviour are taken."""
    with path_named(folder):
        runs = next(filter(None, (sorted(folder.glob("*/" * depth + SPIKE_TIMES)) for depth in range(3))), [])
        if runs[1:]:
            names = listed([run.parent.relative_to(folder).as_posix() for run in runs])
            raise InputError(f"{quoted(name)} holds several runs of the sorter: {names}. Open one of them.")
        homes = dict.fromkeys([*(run.parent for run in runs), folder])
        paths = [path for home in homes for path in home.iterdir() if path.is_file() and path.name[0] not in ".~"]
    paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name))
    beside = [path for path in paths if path.suffix in TABLES and is_beside_spikes(path.name)]
    if runs:
        own: dict[str, Content] = {path.name: path for path in paths if path.parent == runs[0].parent}
        return [(name, own), *((path.name, path) for path in beside if not _is_kilosorts(path.name))]
    if _is_neuroscope(path.name for path in paths):
        sorted_files = _with_neuroscope_sessions([(path.name, path) for path in paths])
        return [file for file in sorted_files if isinstance(file[1], dict) or file[1] in beside]
    if folder / ALF_TIMES in paths:
        return [(path.name, path) for path in paths if path in beside or _is_alf(path.name)]
    if not 0 < len(paths) <= MAX_GROUPS:
        raise InputError(f"The folder {quoted(name)} has {len(paths):,} files; 1 to {MAX_GROUPS:,} can be read.")
    if len(kinds := sorted({path.suffix.lower() for path in paths if not is_beside_spikes(path.name)})) > 1:
        raise InputError(
            f"The folder {quoted(name)} has no {SPIKE_TIMES}, and files of several kinds ({listed(kinds)}). "
            "Open the files that you mean."
        )
    return [(path.name, path) for path in paths]
