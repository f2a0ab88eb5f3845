"""National teams: one name for each, however a source spells it, and its confederation.

Names are never matched by likeness. Niger is not Nigeria, and Dominica is no republic.
"""

import re
import unicodedata
from functools import lru_cache

_MEMBERS = {
    "AFC": """Afghanistan, Australia, Bahrain, Bangladesh, Bhutan, Brunei, Cambodia, China, Guam,
        Hong Kong, India, Indonesia, Iran, Iraq, Japan, Jordan, Kuwait, Kyrgyzstan, Laos, Lebanon,
        Macau, Malaysia, Maldives, Mongolia, Myanmar, Nepal, North Korea, Northern Mariana Islands,
        Oman, Pakistan, Palestine, Philippines, Qatar, Saudi Arabia, Singapore, South Korea,
        Sri Lanka, Syria, Taiwan, Tajikistan, Thailand, Timor-Leste, Turkmenistan,
        United Arab Emirates, Uzbekistan, Vietnam, Yemen""",
    "CAF": """Algeria, Angola, Benin, Botswana, Burkina Faso, Burundi, Cameroon, Cape Verde,
        Central African Republic, Chad, Comoros, Congo, DR Congo, Djibouti, Egypt,
        Equatorial Guinea, Eritrea, Eswatini, Ethiopia, Gabon, Gambia, Ghana, Guinea, Guinea-Bissau,
        Ivory Coast, Kenya, Lesotho, Liberia, Libya, Madagascar, Malawi, Mali, Mauritania,
        Mauritius, Morocco, Mozambique, Namibia, Niger, Nigeria, Rwanda, São Tomé and Príncipe,
        Senegal, Seychelles, Sierra Leone, Somalia, South Africa, South Sudan, Sudan, Tanzania,
        Togo, Tunisia, Uganda, Zambia, Zimbabwe""",
    "CONCACAF": """Anguilla, Antigua and Barbuda, Aruba, Bahamas, Barbados, Belize, Bermuda,
        Bonaire, British Virgin Islands, Canada, Cayman Islands, Costa Rica, Cuba, Curaçao,
        Dominica, Dominican Republic, El Salvador, French Guiana, Grenada, Guadeloupe, Guatemala,
        Guyana, Haiti, Honduras, Jamaica, Martinique, Mexico, Montserrat, Nicaragua, Panama,
        Puerto Rico, Saint Kitts and Nevis, Saint Lucia, Saint Martin,
        Saint Vincent and the Grenadines, Sint Maarten, Suriname, Trinidad and Tobago,
        Turks and Caicos Islands, United States, United States Virgin Islands""",
    "CONMEBOL": """Argentina, Bolivia, Brazil, Chile, Colombia, Ecuador, Paraguay, Peru, Uruguay,
        Venezuela""",
    "OFC": """American Samoa, Cook Islands, Fiji, New Caledonia, New Zealand, Papua New Guinea,
        Samoa, Solomon Islands, Tahiti, Tonga, Vanuatu""",
    "UEFA": """Albania, Andorra, Armenia, Austria, Azerbaijan, Belarus, Belgium,
        Bosnia and Herzegovina, Bulgaria, Croatia, Cyprus, Czech Republic, Denmark, England,
        Estonia, Faroe Islands, Finland, France, Georgia, Germany, Gibraltar, Greece, Hungary,
        Iceland, Israel, Italy, Kazakhstan, Kosovo, Latvia, Liechtenstein, Lithuania, Luxembourg,
        Malta, Moldova, Montenegro, Netherlands, North Macedonia, Northern Ireland, Norway, Poland,
        Portugal, Republic of Ireland, Romania, Russia, San Marino, Scotland, Serbia, Slovakia,
        Slovenia, Spain, Sweden, Switzerland, Turkey, Ukraine, Wales""",
}

# As they are today. An imported ranking says what they were at its date.
CONFEDERATIONS = {
    name.strip(): body for body, names in _MEMBERS.items() for name in names.split(",")
}

_ALSO_CALLED = {
    "Bosnia and Herzegovina": ("Bosnia",),
    "Brunei": ("Brunei Darussalam",),
    "Cape Verde": ("Cabo Verde", "Cape Verde Islands"),
    "Central African Republic": ("Central Africa",),
    "China": ("China PR", "PR China"),
    "Congo": ("Congo Republic", "Republic of the Congo", "Congo-Brazzaville"),
    "Curaçao": ("Netherlands Antilles",),
    "Czech Republic": ("Czechia",),
    "DR Congo": ("Congo DR", "Democratic Republic of the Congo", "Congo-Kinshasa", "Zaire"),
    "Eswatini": ("Swaziland",),
    "Faroe Islands": ("Faroes",),
    "German DR": ("East Germany",),
    "Germany": ("West Germany",),
    "Hong Kong": ("Hong Kong, China",),
    "Indonesia": ("Dutch East Indies",),
    "Iran": ("IR Iran",),
    "Ivory Coast": ("Côte d'Ivoire",),
    "Kyrgyzstan": ("Kyrgyz Republic",),
    "Macau": ("Macao",),
    "Netherlands": ("Holland",),
    "North Korea": ("Korea DPR", "DPR Korea"),
    "North Macedonia": ("FYR Macedonia", "Macedonia FYR", "Macedonia"),
    "Republic of Ireland": ("Ireland", "Rep. of Ireland", "Ireland Republic"),
    "Russia": ("Soviet Union",),
    "Saint Vincent and the Grenadines": ("Saint Vincent",),
    "São Tomé and Príncipe": ("São Tomé e Príncipe",),
    "Serbia": ("Serbia and Montenegro", "FR Yugoslavia"),
    "South Korea": ("Korea Republic", "Republic of Korea"),
    "Taiwan": ("Chinese Taipei",),
    "Timor-Leste": ("East Timor",),
    "Turkey": ("Türkiye",),
    "United Arab Emirates": ("UAE",),
    "United States": ("USA", "US", "United States of America"),
    "United States Virgin Islands": ("US Virgin Islands",),
    "Vietnam": ("Viet Nam",),
}


def _folded(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", plain)
    return "".join("saint" if w == "st" else w for w in words if w not in ("and", "the"))


_KNOWN = {_folded(name): name for name in CONFEDERATIONS} | {
    _folded(other): name for name, others in _ALSO_CALLED.items() for other in others
}


@lru_cache(maxsize=4096)
def nation(name: str) -> str:
    """The name that a national team is stored under. One that is not listed keeps its own."""
    spaced = " ".join(name.split())
    return _KNOWN.get(_folded(spaced), spaced)
