"""Invented files of other tools."""

import json

TEXT = "Hip and knee pain, no rash."
BIOC = f"""<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source/><document><id>7</id>
<passage><offset>0</offset><text>Café fall</text></passage>
<passage><offset>10</offset><text>{TEXT}</text>
<annotation id="1"><infon key="type">D</infon><infon key="identifier">C1</infon>
<location offset="10" length="3"/><location offset="23" length="4"/><text>Hip pain</text></annotation>
</passage></document></collection>
"""
BIGBIO = json.dumps(
    {
        "id": "0",
        "document_id": "7",
        "passages": [
            {"id": "1", "type": "title", "text": ["Café fall"], "offsets": [[0, 9]]},
            {"id": "2", "type": "abstract", "text": [TEXT], "offsets": [[10, 37]]},
        ],
        "entities": [
            {
                "id": "3",
                "type": "D",
                "text": ["Hip", "pain"],
                "offsets": [[10, 13], [23, 27]],
                "normalized": [{"db_name": "UMLS", "db_id": "C1"}],
            }
        ],
    }
)


def label_studio(*arrows, name="fragment"):
    regions = {"hip": (0, 3), "knee": (8, 12), "pain": (13, 17), "rash": (22, 26)}
    result = [
        {"id": id, "type": "labels", "value": {"start": a, "end": b, "text": TEXT[a:b], "labels": ["D"]}}
        for id, (a, b) in regions.items()
    ]
    result += [{"type": "relation", "from_id": a, "to_id": b, "labels": [name]} for a, b in arrows]
    return json.dumps([{"id": 7, "data": {"text": TEXT}, "annotations": [{"result": result}]}], indent=1)


ANAFORA = """<?xml version="1.0" encoding="UTF-8"?>
<data><info><progress>completed</progress></info><schema path="./" protocol="file">umls.xml</schema>
<annotations><entity><id>1@e@n@gold</id><span>0,3;13,17</span><type>Sign_symptom</type>
<parentsType>UMLSEntities</parentsType>
<properties><associatedCode>C1</associatedCode><negation_indicator>2@e@n@gold</negation_indicator>
<Polarity>NEG</Polarity><course/></properties></entity></annotations></data>"""
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Finding|label|Polarity|identifier
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Finding

#Text=hip and knee pain
1-1\t0-3\thip\tSign\\_symptom\tNEG\tC1\t_\t_\t
1-2\t4-7\tand\t_\t_\t_\t_\t_\t
1-3\t8-12\tknee\t_\t_\t_\t_\t_\t
1-4\t13-17\tpain\tSign\\_symptom\t*\t*\tfragment\t1-1\t
"""
DOCCANO = json.dumps(
    {
        "text": "hip and knee pain",
        "entities": [
            {"id": 7, "label": "Sign_symptom", "start_offset": 0, "end_offset": 3},
            {"id": 8, "label": "Sign_symptom", "start_offset": 13, "end_offset": 17},
        ],
        "relations": [{"id": 1, "from_id": 7, "to_id": 8, "type": "fragment"}],
    }
)
