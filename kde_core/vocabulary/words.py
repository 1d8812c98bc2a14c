"""The table from each meaning to its words."""

from typing import Literal

Meaning = Literal[
    "identifier", "subject", "session", "recording", "trial", "group", "arm", "occasion", "class", "unknown",
    "level", "count", "error", "battery",
    "unit", "channel", "site", "quality", "sorted by", "depth", "spike", "interval",
    "time", "date", "step", "stratum", "place", "hour", "minute", "second", "time of day", "duration",
    "event", "stimulus", "onset", "start", "offset", "pause", "behaviour", "setting",
    "direction", "angle", "orientation", "degrees", "radians", "day of year", "month", "across", "up", "latitude",
    "longitude", "censored", "detected", "undetected", "qualifier",
]  # fmt: skip

WORDS: dict[Meaning, str] = {
    # What says which row this is, and whose.
    "identifier": "id index idx uuid no nr nummer # № unnamed row row-name obs observation serial zip post-code "
    "postal-code phone roll-number record-number case-number",
    "subject": "subject subj participant patient student pupil person volunteer respondent individual donor animal "
    "mouse rat monkey dog pig cow rabbit chick infant rater listener speaker litter replicate "
    "biological-replicate bio-rep",
    "session": "session block run recording file",
    "recording": "session recording file",
    "trial": "trial sweep rep repeat repetition epoch",
    "group": "group cond condition trial-type category categ treatment genotype cohort sex gender sample species",
    "arm": "control ctrl treated treatment placebo drug sham before after pre post baseline wt ko mutant male female "
    "men women boys girls left right group class sample condition",
    "occasion": "before after pre post pretest posttest baseline follow-up",
    "class": "class label target species outcome",
    "unknown": "unknown unlabelled unlabeled unclassified unidentified undetermined unk tbd predict",
    # What a tally is made of, and what qualifies a value.
    "level": "rating score grade mark age size length diameter dbh width height value level answer response",
    "count": "count freq frequency n number-of people respondents students pupils patients participants tally",
    "error": "err error sd se sem sigma uncertainty 1s 2s 1se 2se 1σ 2σ",
    "battery": "battery-voltage battery-level batt-volt batt-v",
    # Neurons.
    "unit": "unit neuron cell cluster clu spike-cluster spike-unit uid sig spk sua mua",
    "channel": "channel electrode",
    "site": "channel ch chan electrode tetrode tt shank probe array site well",
    "quality": "quality ks-label ks-2-label label group",
    "sorted by": "ks-label ks-2-label",
    "depth": "depth distance-from-probe-tip",
    "spike": "spike spk spiked fired spike-time spike-train",
    "interval": "isi interval inter-spike-interval inter-event-interval",
    # Times.
    "time": "t ts st time timestamp spike-time on-time event-time sample-number",
    "date": "date day date-time",
    "step": "step iteration iter draw frame",
    "stratum": "year month dose plot batch",
    "place": "column",
    "hour": "hour hr hh h",
    "minute": "minute min mm",
    "second": "second sec ss",
    "time of day": "clock hour time-of-day arrival departure bedtime wake",
    "duration": "duration elapsed lap pace split finish length delay wait waiting latency rt reaction hold iti isi "
    "chip net gun day week",
    # Events, and what is sampled beside them.
    "event": "event evt trigger trig ttl strobe reward lick cue tone flash laser marker",
    "stimulus": "stim stimulus stimuli stimulation presentation present",
    "onset": "onset on on-time trigger stim-on stim-time stimulus-time cue-time trial-start",
    "start": "start begin",
    "offset": "offset off stop end falling",
    "pause": "epoch sleep",
    "behaviour": "behaviour behavior behavioural behavioral position pos tracking",
    "setting": "ori orientation direction angle contrast freq frequency intensity dose odor odour tone side type",
    # Circles and maps.
    "direction": "direction dir wdir wd heading bearing azimuth",
    "angle": "angle phase aspect theta hue orientation",
    "orientation": "orientation ori strike axis",
    "degrees": "deg degree °",
    "radians": "rad radian",
    "day of year": "day doy yday julian",
    "month": "month",
    "across": "x e east easting pos-x x-pos position-x x-position",
    "up": "y n north northing pos-y y-pos position-y y-position",
    "latitude": "lat latitude",
    "longitude": "lon long lng longitude",
    # Detection limits.
    "censored": "cen cens censored",
    "detected": "detect detected detect-flag",
    "undetected": "non-detect not-detected below-lod below-loq below-dl below-limit",
    "qualifier": "qual qualifier flag remark",
}
"""For each meaning, its words. A hyphen joins words that may be written apart or as one, and plurals need no entry."""

NUMBERING = frozenset(["id", "ids", "no", "nr", "num", "number", "numbers", "index", "idx", "name", "code", "#"])
"""Words that may follow a name without changing its meaning, as in “trial number”."""
