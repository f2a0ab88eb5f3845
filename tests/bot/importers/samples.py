"""Small files of each format, and importing them in this process."""

from bot.importers.importing import import_paths

NOW = 1_800_000_000

SEASON = """\
Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,HS,AS,HST,AST,HC,AC,HxG,AxG,\
B365H,B365D,B365A,MaxH,MaxD,MaxA,P>2.5,P<2.5,AHh,B365AHH,B365AHA,AvgCH,AvgCD,AvgCA,AHCh,PCAHH,PCAHA
D2,03/04/2021,13:00,Münster,Ulm,2,1,14,9,5,3,7,2,1.8,0.9,\
2.1,3.4,3.5,2.2,3.6,3.8,1.9,2,-0.25,1.85,2.05,2,3.5,3.7,-0.5,2.02,1.9
D2,17/04/2021,19:30,Ulm,Hertha,0,0,8,8,1,2,4,4,0.7,1.1,\
3,3.25,2.4,3.2,3.5,2.5,2.1,1.8,0.25,1.8,2.1,3.1,3.2,2.35,0.25,1.88,2.04
"""


def lineup_table(home="Münster", away="Ulm", date="2021-04-03", source="mine"):
    header = "source,league,date,home,away,home_goals,away_goals,bench_complete,"
    lines = [header + "side,player_id,player,starter,position,formation,slot,minutes,rating"]
    for side, first in (("home", 100), ("away", 200)):
        for slot in range(1, 13):
            played = "1,,4231,{slot},90,6.5" if slot < 12 else "0,Sub,4231,,,"
            player = f"{side},{first + slot},Player {first + slot},{played.format(slot=slot)}"
            lines.append(f"{source},D2,{date},{home},{away},2,1,1,{player}")
    return "\n".join(lines) + "\n"


def imported(db, folder, content, name="file.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_paths(db, [path], NOW)


def reasons(faults):
    return [(fault.line, fault.reason) for fault in faults]
