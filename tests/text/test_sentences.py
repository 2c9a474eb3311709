import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner.text.sentences import sentence_ranges
from disco_ner.text.tokens import token_ranges


def test_tokens():
    text = "non-tender hip/knee, 2.5mg Me\u0301nie\u0300re's painNo HbA1c"
    words = [text[start:end] for start, end in token_ranges(text)]
    assert " ".join(words) == "non - tender hip / knee , 2.5 mg Me\u0301nie\u0300re ' s pain No HbA 1 c"


# Each ¦ is a sentence break.
CASES = [
    "Seen by Dr. Lee at 3 p.m. today.¦ No pain.",
    "Admitted with shortness of\nbreath on exertion.",
    "The aortic root is mildly\ndilated.¦ No effusion.",
    "THE PATIENT WAS ADMITTED LAST WEEK WITH CONGESTIVE HEART\nFAILURE AND WAS TREATED.",
    "He has a long history of poorly controlled, worsening\nCrohn disease, treated at home.",
    "Problems:¦\n- chest pain¦\n- ankle swelling¦\n* cough",
    "1. Pain in the left knee and\n   hip¦\n2. Cough¦\n3) Fever",
    "cough¦\nfever¦\nrash",
    "chest pain on exertion¦\nshortness of breath¦\nankle swelling",
    "History of disabling neurological or psychiatric conditions¦\nPregnancy or lactation¦\nAge over 70",
    "nausea      12     3¦\nvomiting     4     1¦\nrash in\t2\t1¦\nitch | 3 | 4",
    "The examination today was entirely unremarkable overall¦\nPLAN: discharge home.",
    "Allergies: penicillin,¦\nMedications: aspirin",
    "hip swelling¦\nknee pain.",
    "Problems:¦\nleft knee¦\nchest pain¦\nankle swelling.",
    "pain in the left knee on climbing the stairs at home¦\nswelling of the right ankle",
    "1.pain in the left knee on climbing the stairs at home¦\n2.swelling of the right ankle.",
    "He has these problems¦\n[x] cough¦\n[ ] fever¦\n#3 rash¦\n*itch¦\n\uf0b7 gout.",
    "Vit. D deficiency.¦ Hep. C.¦ Pt. denies abd. pain.¦ Takes it b.i.d. for pain.",
    "VIT. D DEFICIENCY.¦ HX. OF ABD. PAIN.¦ SOFT ABD.¦ NO RASH.",
    "Give 5 mg. daily, q.6h. for pain.¦ Soft abd.¦ Rash on arm.¦ Nitrite: neg.¦ Blood seen.",
    "<p>Cough.</p><ul><li>¦hip</li><li>¦knee pain.</li></ul>",
    "The patient was admitted to the cardiac unit for his acute\ncoronary   ischemia.",
    "pain in the¦\n\nknee",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("case", CASES)
def test_wraps_join_while_lists_and_rows_stay_apart(case, line_end):
    case = case.replace("\n", line_end)
    text = case.replace("¦", "")
    assert [text[start:end] for start, end in sentence_ranges(text)] == [s.strip() for s in case.split("¦")]


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from('aA1 .?\n\r\t-:"(é😢')))
def test_sentences_and_tokens_cover_everything_but_white_space(text):
    tokens = [token for start, end in sentence_ranges(text) for token in token_ranges(text, start, end)]
    assert "".join(text[start:end] for start, end in tokens) == "".join(text.split())


def test_a_tab_parts_cells_but_not_a_name_from_its_value():
    text = "Diabetes\tAsthma\tGout\nPotassium\tLow\nFever:\tno\nL. knee pain"
    expected = ["Diabetes", "Asthma", "Gout", "Potassium\tLow", "Fever:\tno", "L. knee pain"]
    assert [text[start:end] for start, end in sentence_ranges(text)] == expected
