"""What no rule can know: nicknames, and neighbours whose names are alike.

Each line is one club, and two lines are never the same club.
"""

_CLUBS = """
Wolves = Wolverhampton Wanderers
Tottenham = Tottenham Hotspur = Spurs
Oxford = Oxford United
Oxford City
Cambridge = Cambridge United
Cambridge City
Hearts = Heart of Midlothian
Kelty Hearts
Hibernian = Hibs
Dundee
Dundee United
Rangers = Glasgow Rangers
Airdrie Utd = Airdrieonians
FC Edinburgh = Edinburgh City
M'gladbach = Borussia Mönchengladbach = Borussia M'gladbach = Borussia M.Gladbach = Gladbach
RB Leipzig = RasenBallsport Leipzig
Hertha = Hertha BSC = Hertha Berlin
Inter = Inter Milan = Internazionale = Internazionale Milano
Milan = AC Milan
Verona = Hellas Verona
Chievo = Chievo Verona
Reggiana
Reggina
Ath Bilbao = Athletic Club
Ath Bilbao B = Bilbao Athletic
Espanol = RCD Espanyol de Barcelona = Espanyol Barcelona
Barcelona
Barcelona B = Barcelona Atlètic
Sevilla B = Sevilla Atlético
Celta B = Celta Fortuna
Paris SG = Paris Saint-Germain = PSG
Paris FC
Rennes = Stade Rennais = Stade Rennais FC 1901
Ajaccio = AC Ajaccio
Ajaccio GFCO = Gazélec Ajaccio = GFC Ajaccio
Nijmegen = NEC = NEC Nijmegen
Bergen = Mons
Sp Lisbon = Sporting Lisbon = Sporting CP = Sporting Clube de Portugal
Benfica = Sport Lisboa e Benfica
Sp Braga = SC Braga = Sporting Braga
Guimaraes = Vitória SC = Vitória Guimarães
Buyuksehyr = Istanbul Basaksehir = Basaksehir
SK Rapid = Rapid Wien = SK Rapid Wien
Grasshoppers = Grasshopper Club Zürich
Estudiantes L.P. = Estudiantes de La Plata
Gimnasia L.P. = Gimnasia La Plata = Gimnasia y Esgrima La Plata
Los Angeles FC = LAFC
"""

CLUBS = tuple(tuple(line.split(" = ")) for line in _CLUBS.strip().splitlines())
