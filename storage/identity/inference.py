"""Working out which known team a strange name means, from the name and from its fixtures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from storage.identity.calendar import Calendar, Meeting, Presence, Spelling
from storage.identity.fixtures import AUTHORITIES
from storage.identity.names import Grade, Likeness, likeness
from storage.identity.words import squeezed
from strategies.vocabulary.times import HOUR

Roster = dict[int, list[Spelling]]

# One shared fixture may be a slip. Two clubs never share this many, whatever their names say.
_CONCLUSIVE = 3


class Inference:
    """Evidence is taken strongest first, and whatever stays in doubt is left unanswered."""

    def __init__(self, roster: Roster, calendar: Calendar, meetings: Iterable[Meeting]) -> None:
        self._roster, self._calendar = roster, calendar
        self.found: dict[Spelling, int] = {}
        self._meetings: dict[int | Spelling, list[Meeting]] = defaultdict(list)
        for meeting in meetings:
            self._meetings[meeting.home].append(meeting)
            self._meetings[meeting.away].append(meeting)
        self._strangers = sorted(side for side in self._meetings if isinstance(side, Spelling))

    def solve(self) -> dict[Spelling, int]:
        self._apply(self._by_plain_name)
        self.follow_fixtures()
        self._apply(self._by_whole_name)  # Bradford City has first claim on Bradford
        self._apply(self._by_close_name)
        return self.follow_fixtures()

    def follow_fixtures(self) -> dict[Spelling, int]:
        while self._apply(self._by_fixture):
            pass
        return self.found

    def suspects(self, stranger: Spelling) -> list[int]:
        """The teams that an unanswered name might still be, likeliest first. None makes it new."""
        at = self._occasion(stranger)
        seated = self._calendar.full_league(at)
        fits = {}
        for team in self._roster:
            fit, own = self._fit(stranger, team), self._own_names(stranger, team)
            if fit.grade >= Grade.CLOSE:
                possible = len(own) < len(self._names(team))
            elif fit.grade >= Grade.LIKE and not own:
                possible = self._calendar.presence(team, at) <= Presence.NEARBY_LATELY
            else:
                possible = False
            if (possible and self._may_be(stranger, team)) or (team in seated and not own):
                fits[team] = fit
        return sorted(fits, key=lambda team: fits[team], reverse=True)

    def resembles(self, stranger: Spelling, team: int) -> bool:
        return self._fit(stranger, team).grade >= Grade.LIKE

    def _apply(self, rule: Callable[[Spelling], int | None]) -> bool:
        before = len(self.found)
        for stranger in self._strangers:
            if stranger not in self.found and (team := rule(stranger)) is not None:
                self.found[stranger] = team
        return len(self.found) > before

    def _by_plain_name(self, stranger: Spelling) -> int | None:
        teams, wanted = self._best_fits(stranger), squeezed(stranger.name)
        spelt = [t for t in teams if wanted in (squeezed(each.name) for each in self._roster[t])]
        if len(spelt) == 1:
            return spelt[0]
        if len(teams) == 1 and self._fit(stranger, teams[0]).grade == Grade.IDENTICAL:
            return teams[0] if self._may_be(stranger, teams[0]) else None
        return None

    def _by_whole_name(self, stranger: Spelling) -> int | None:
        team = self._by_close_name(stranger)
        return team if team and self._fit(stranger, team).whole else None

    def _by_close_name(self, stranger: Spelling) -> int | None:
        """The fit that is nearest in league and time, if no other fits better."""
        at = self._occasion(stranger)
        where = {team: self._calendar.presence(team, at) for team in self._best_fits(stranger)}
        nearest = min(where.values(), default=Presence.REMOTE)
        near = [team for team in where if where[team] == nearest]
        tight = [team for team in where if self._fit(stranger, team).grade >= Grade.SAME]
        chosen = [team for team in near if team in tight]
        contested = any(where[team] <= Presence.NEARBY_LATELY for team in tight)
        if not chosen and (nearest == Presence.HERE_NOW or not contested):
            # Lazio Roma is Lazio, with its town.
            near = [team for team in near if self._fit(stranger, team).leads] or near
            chosen = [team for team in near if self._is_loosely(stranger, team, nearest)]
        return chosen[0] if len(chosen) == 1 and self._may_be(stranger, chosen[0]) else None

    def _is_loosely(self, stranger: Spelling, team: int, presence: Presence) -> bool:
        """A loose fit counts only where another club of that name would be known, or unlikely."""
        fit = self._fit(stranger, team)
        if not (fit.leads or has_authority(self._roster[team])):
            return False  # Inter Milan, where Milan is known and Inter is not
        if not fit.whole and self._own_names(stranger, team):
            return False  # Independiente Rivadavia, from a source that has Independiente
        if fit.grade == Grade.MISSPELT:
            return presence == Presence.HERE_NOW
        if presence <= (Presence.HERE_ONCE if fit.whole and fit.leads else Presence.HERE_LATELY):
            return True
        # Bradford Park Avenue may have come up from a division that is not stored.
        at = self._calendar.nearest_stored(self._occasion(stranger))
        stayed = self._calendar.presence(team, at) == Presence.HERE_NOW
        return presence <= Presence.HERE_ONCE and (stayed or self._calendar.sees_below(at))

    def _by_fixture(self, stranger: Spelling) -> int | None:
        """A team plays once a day, so whoever meets the same opponent then is that team."""
        teams: Counter[object] = Counter()
        for meeting in self._meetings[stranger]:
            opponent = self._opponent(meeting, stranger)
            if isinstance(opponent, int):
                side = 2 if meeting.home == stranger else 3
                days = self._calendar.on_the_day(opponent, meeting)
                teams.update({day[side] for day in days if day[side] in self._roster} - {opponent})
        if len(teams) != 1 or not isinstance(team := next(iter(teams)), int):
            return None
        if self._own_names(stranger, team) and not self.resembles(stranger, team):
            return None
        best = self._best_fits(stranger)
        if team not in best and any(self._is_plainly(stranger, other) for other in best):
            return None
        return team if self._may_be(stranger, team, proven=teams[team] >= _CONCLUSIVE) else None

    def _is_plainly(self, stranger: Spelling, team: int) -> bool:
        here = self._calendar.presence(team, self._occasion(stranger)) == Presence.HERE_NOW
        return here and self._fit(stranger, team).grade >= Grade.SAME

    def _may_be(self, stranger: Spelling, team: int, *, proven: bool = False) -> bool:
        """Whether nothing that is known rules it out."""
        grade, own = self._fit(stranger, team).grade, self._own_names(stranger, team)
        other_id = any(each.key and stranger.key not in ("", each.key) for each in own)
        if (grade == Grade.RIVAL and not proven) or other_id:
            return False
        only_own = len(own) == len(self._names(team)) and stranger.source not in AUTHORITIES
        if only_own and grade < Grade.IDENTICAL:
            return False  # a source's two names are two teams, unless another source knows better
        return not any(self._clashes(stranger, team, each) for each in self._meetings[stranger])

    def _clashes(self, stranger: Spelling, team: int, meeting: Meeting) -> bool:
        """Whether the team is busy with another match at the time."""
        opponent = self._opponent(meeting, stranger)
        if opponent == team:
            return True
        # What the same source says under its other names for the team needs no opponent resolved.
        own: list[int | Spelling] = [*self._own_names(stranger, team)]
        own += [team] if any(name in self._roster[team] for name in own) else []
        rivals = {
            self._opponent(other, name)
            for name in own
            for other in self._meetings.get(name, ())
            if _at_once(other, meeting)
        }
        if isinstance(opponent, int):
            days = self._calendar.on_the_day(team, meeting)
            stored = {self._opponent(day, team) for day in days if _at_once(day, meeting)}
            rivals |= stored & self._roster.keys()
        return bool(rivals - {opponent})

    def _best_fits(self, stranger: Spelling) -> list[int]:
        """The teams that account for most of the name, but for names that a club has given up."""
        at = self._occasion(stranger)
        fits = {team: self._fit(stranger, team) for team in self._roster}
        good = [team for team, fit in fits.items() if fit.grade >= Grade.CLOSE]
        good = good or [team for team, fit in fits.items() if fit.grade == Grade.MISSPELT]
        if len(good) > 1:
            good = [t for t in good if not any(self._calendar.gave_way(t, to, at) for to in good)]
        most = max((fits[team].explained for team in good), default=0)
        return [team for team in good if fits[team].explained == most]

    def _fit(self, stranger: Spelling, team: int) -> Likeness:
        fits = [likeness(stranger.name, each.name) for each in self._roster[team]]
        best = max(fits)
        return min(fits) if best.grade < Grade.SAME and min(fits).grade == Grade.RIVAL else best

    def _names(self, team: int) -> list[Spelling]:
        return self._roster[team] + self._found_as(team)

    def _own_names(self, stranger: Spelling, team: int) -> list[Spelling]:
        return [each for each in self._names(team) if each.source == stranger.source]

    def _found_as(self, team: int) -> list[Spelling]:
        return [stranger for stranger, found in self.found.items() if found == team]

    def _opponent(self, meeting: Meeting, side: int | Spelling) -> int | Spelling:
        other = meeting.away if meeting.home == side else meeting.home
        return self.found.get(other, other) if isinstance(other, Spelling) else other

    def _occasion(self, stranger: Spelling) -> Meeting:
        meetings = sorted(self._meetings[stranger], key=lambda each: each.kickoff)
        return meetings[len(meetings) // 2]


def has_authority(names: Iterable[Spelling]) -> bool:
    return any(each.source in AUTHORITIES for each in names)


def _at_once(one: Meeting, other: Meeting) -> bool:
    return abs(one.kickoff - other.kickoff) <= 12 * HOUR
