"""Whether something that a person mentions is theirs: not a friend's, a former one, or one that is called for."""

import re

_CLAUSE_START = (
    r"[.!?;](?:\s|$)|[\n。！？；，]|\b(?:but|now|mine|aber|jetzt|mais|pero|while|whereas)\b|\bно\b|但|现在"
)
_CLAUSE_END = r"[.!?;,](?:\s|$)|[\n。！？；，]|\b(?:but|and|now|aber|mais|pero)\b|但"
_OWNED = r"\b(?:i have|i've got|i got|i use|i'm on|i am on|i'm using|i am using|i run|mine is|ich habe|j'ai|tengo)\b"

# These reach to the end of their clause.
_ELSEWHERE = (
    r"\b(?:friend|brother|sister|wife|husband|colleague|coworker|buddy|someone|somebody|people|others|guide|"
    r"tutorial|readme|used to|previously|formerly|sold|buy|buying|getting an?|should i|would|if i|freund|früher|amigo|ami|"
    r"(?:other|another|second|old|previous) (?:pc|machine|computer|laptop|rig|system|card|gpu))\b|朋友|以前|之前|друг|раньше"
)
# These must stand right before the mention.
_JUST_BEFORE = (
    r"(?:\b(?:old|previous|former|had|from|von|replac(?:ed|ing)|swapped|instead of|unlike|than|without|not|no|non|"
    r"don'?t (?:have|use|own)|kein\w*|requires?|required|needs?|wants?|expects?|recommends?|recommended|supports?|"
    r"asks? for|only for|(?:built|made|compiled|meant) (?:for|with)|at least|(?:should|must|to) (?:use|install|be)|"
    r"(?:worked|works|work|ran|runs|fine|ok|okay|great|loras)(?: (?:fine|well|great|ok|perfectly))? (?:on|with|in|under))"
    r"[ -](?:(?:an?|the|my|any|his|her|their|old|nvidia|amd|geforce|radeon|using|on) ){0,3}|需要|没有|不是|нужен |\[ \] )$"
)
_JUST_AFTER = (
    r" ?(?:\+(?!\w| \w)|or (?:later|newer|higher|above)|(?:is |are )?(?:required|needed|recommended)|only\b|users\b|"
    r"(?:\w+ )?(?:works|worked|runs|ran|is|was|are) (?:just )?(?:fine|great|well|ok|perfectly|normal)|works on it|before\b|以上)"
)


def is_theirs(prose: str, start: int, end: int) -> bool:
    """`prose` is in lower case."""
    before = re.split(_CLAUSE_START, prose[max(0, start - 100) : start])[-1]
    before = re.split(_OWNED, before)[-1]
    rest = prose[end : end + 60]
    if re.search(_ELSEWHERE, before) or re.search(_JUST_BEFORE, before[-45:]):
        return False
    # "It ran fine on my card until today" is about their own card.
    return not re.match(_JUST_AFTER, re.split(_CLAUSE_END, rest)[0])
