"""The English in which people report that something worked, failed, or is worth a try."""

import re

from fixbook_kb.logs.patterns import Pattern


def _words(pattern: str) -> Pattern:
    return Pattern(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_FAULT = r"(?:issue|problem|error|bug|crash|hang|fault|segfault|failure|warning|freeze)(?:e?s)?"
_RUNS = (
    r"(?:works?|worked|working|runs?|running|ran|builds?|built|compil\w+|install\w+|load\w+|pass\w+|starts?)"
)
_WELL = r"(?:fine|well|great|perfectly|properly|correctly|smoothly|normally|successfully|as expected|ok)"
_CURED = r"(?:fixed|solved|resolved|cured)"
_VERB = (
    r"(?:(?:re-?|un)?install|upgrad|updat|downgrad|roll|revert|switch|chang|sett?|unsett?|add|remov|delet"
    r"|disabl"
    r"|enabl|replac|renam|edit|patch|reboot|restart|re-?build|re-?compil|purg|export|mov|copy|copi|turn|pass"
    r"|(?:un)?plugg?|(?:un)?comment|symlink|link|pinn?|increas|reduc|lower|choos|select|appl[iy]|us|clear"
    r"|specif[iy]|decreas|(?:re-?)?download|limit|plac|connect|creat|modif[iy]|untick|uncheck|insert"
    r"|prepend|forc"
    r"|pull)"
)

CLEAR_SUCCESS = _words(
    r"back to (?:normal|work\w+)|ended up working|(?:works|stable),? (?:\w+ ){0,2}now|found a work-?around"
    rf"|(?:solves|fixes|solved|fixed) everything|can be {_CURED} by"
    rf"|{_CURED} (?:it|this|that|by|with|after|in|for me|now|on my|(?:the|my|our|all|both|these)\b)"
    rf"|(?:is|was|been|got|now|seems?|looks?|are|to be|it's|{_FAULT}|i|i've|i have|indeed)"
    rf" (?:\w+ly |now )?{_CURED}"
    rf"|^\W*{_CURED}|{_CURED}\W*$"
    rf"|(?:fixes|solves|resolves) (?:it|this|the|my|our)"
    r"|(?:able|managed) to (?:\w+ly )?(?:fix|solve|resolve|mitigate|avoid|work ?around"
    r"|get (?:\S+ ){1,5}(?:work|run)\w*)"
    r"|(?:that|this|it|which|what|suggestion|fix|workaround|solution|patch|steps?)"
    r" (?:\w+ly |also |all )?(?:worked|helped)"
    r"|^\W*(?:it )?work(?:s|ed)\W*$|did the (?:trick|job)"
    r"|(?:does|did) (?:indeed )?(?:work|fix|solve|resolve)"
    rf"|work(?:s|ed|ing) (?:\w+ )?(?:now|again|for me|like a charm)|{_RUNS} {_WELL} (?:now|again)"
    rf"|(?<!for )(?:now|finally),? (?:\S+ ){{0,3}}(?:works?|worked|working|runs|allows|able to"
    rf"|{_RUNS} {_WELL})"
    rf"|(?:got|get) (?:\S+ ){{1,3}}(?:working|to work)(?= by| with| after| now|\W*$)"
    rf"|{_FAULT} (?:\w+ ){{0,4}}(?:gone|went away|goes away|disappear\w+|vanished)"
    r"|(?:the|my) (?:solution|fix) (?:was|for me)|figured (?:it|this) out"
    r"|found (?:a|the) (?:solution|fix|way a?round)"
    r"|(?:confirm|verified) (?:\S+ ){0,7}(?:works?|working|fix\w*|allows|resolves)"
    r"|^(?:fix )?confirmed(?=\W*$| [-—:])"
    rf"|(?:made|makes) (?:\S+ ){{1,3}}(?:go away|disappear|works?)|{_FAULT} (?:does not|doesn't) exist"
    r"|(?:that|this|it) was (?:indeed |exactly )?(?:it(?=\W*$)|(?:the|my) (?:case|issue|problem|cause"
    r"|culprit))"
    r"|(?:suggestion|advice|fix|that|this|it),? and (?:now )?it work(?:s|ed)|it`?s works|that works(?=\W*$)"
    r"|that'?s the (?:case|issue|problem)|(?:that )?did it(?=\W*$)|^\W*(?:success|working after)"
    r"|(?:^|it |it's |this |that |everything |is )(?:works|worked|working) (?:perfectly"
    r"|flawlessly)(?! (?:with|on)\b)"
    r"|(?:works|worked|working) (?:like magic|after|on both)|works as (?:posted|suggested)"
    r"|(?:helped|helps) (?:to )?(?:solve|fix)|all (?:is )?(?:good|fine) now|able to (?:\w+ ){1,4}now"
    r"|(?:i|i've|i have) (?:fix|solve|resolve) (?:it|this)|(?:i )?could solve the|up and running"
    r"|is running now|fine (?:ever )?since|(?:that|this|it) seem\w* to (?:have )?(?:fix|solv"
    r"|resolv)\w* (?:it|the|my)"
)
# These hold a negation, and are good news.
NO_MORE = _words(
    rf"no longer (?:\w+ ){{0,3}}(?:{_FAULT}|happen\w*|occur\w*|fail\w*|crash\w*|reproduc\w+|appears?)"
    rf"|no more (?:\w+ ){{0,2}}{_FAULT}"
    r"|(?:not|don't|doesn't|didn't|haven't|cannot|can't)"
    rf" (?:see|seen|get|have (?:\w+ ){{0,2}}{_FAULT}|happens?|occur|crash|reproduce|appear)"
    rf" (?:\w+ ){{0,4}}any ?(?:more|longer)"
)
SOME_SUCCESS = _words(
    r"work(?:s|ed)(?=\W*$)|(?<!being )worked(?! on (?:at|by|it)\b)|seem(?:s|ed)? to (?:work|be working)"
    r"|thanks? (?:\w+ ){0,2}for (?:the )?fix\w*"
    rf"|(?!installed correctly){_RUNS} (?:\w+ ){{0,2}}(?:{_WELL}|without (?:any |an )?(?:\w+ )?{_FAULT})"
    r"|successfully|succeed(?:s|ed)"
    r"|(?:it|this|that|everything|all) (?:\w+ly |just |is |seems to (?:be )?)?(?:works?|working|worked)"
    r"|(?:i|we) (?:was|am|were|are) (?:\w+ly |then )?able to(?! repro)|i managed to(?! repro)|i can now"
    r"|now i can"
    r"|looks? good|all good|(?:everything|it|all) is (?:fine|ok|good)|that was (?:it|the \w+)"
    r"|you were right|appear(?:s|ing) to (?:be )?(?:work|install|run|build)\w*"
    r"|(?:boots?|responds?|trains?) (?:just )?fine|(?:which|is) (?:is )?working"
)
NEGATION = _words(
    r"not|never|no|nothing|none|neither|nor|cannot|unable|\w+n'?t(?<=n't)|doesnt|didnt|dont|cant"
)
UNREAL = _words(
    r"if|whether|should|could|might|may|will|\w+'ll|hope\w*|once|until|unless|when will|please|maybe"
    r"|supposed\w*|would(?! like)|expect\w*|wish|need|needs|wants?|how|try to|trying to|going to|waiting"
    r"|let me know|glad|assum\w+|try and|everything to|perhaps|likely|probably|cannot be|i suspect"
)
BESIDE_THE_POINT = _words(
    r"(?:i'm|am|are|we're|keep) working on|you(?:r|'re| are)? no longer"
    r"|used to|previously|before(?=\W*$| the | i | upgrad| updat)|earlier|in the past|only works?"
    r"|works? only|itself|on its own|somehow|magically"
    r"|internally|partially|partly|temporarily|sometimes|for a while|whereas"
    r"|(?:other|different|another) (?:machine|system|computer|pc)|otherwise|for others|upcoming|next release"
)
FAILURE = _words(
    rf"(?:\w+n't|not|doesnt|didnt|never) (?:\w+ ){{0,2}}(?:work|help|fix|solv|resolv|chang|make a)\w*"
    rf"|still (?:\w+ ){{0,3}}(?:{_FAULT}|fail\w*|get\w*|see\w*|happen\w*|occur\w*|persist\w*|present|broken"
    r"|there"
    rf"|not|no|same|can't|cannot|doesn't|exists?|crash\w*|hav\w+|unable)"
    rf"|same (?:\w+ ){{0,3}}(?:{_FAULT}|results?|thing|behaviou?r|message)|{_FAULT} (?:persists?|remains?)"
    r"|no (?:luck|change|difference|effect|avail|success|dice)|without success|nothing changed"
    r"|(?:all|both|also|it) fail\w*"
)
TAKEN_BACK = _words(
    rf"spoke too soon|(?:is|it's|came|comes|are) back|{_FAULT} (?:\w+ ){{0,2}}(?:again|returned|reappeared)"
    r"|(?:happen|crash|fail|occurr?)\w* again|take (?:that|it) back|false alarm|never ?mind.{1,20}still"
    r"|(?:not|n't) (?:actually |really |fully )?(?:fixed|solved|resolved)|re-?opening"
)
DONE = Pattern(
    rf"\b(?:{_VERB}(?:ed|ing)|reset|rebuilt|went back|going back|chose|put|(?:i|and|just) set"
    rf"|(?:had|have|need(?:ed)?|was|is) to {_VERB}[ey]?"
    rf"|(?:after|an?) (?:\w+ )?(?:reboot|reinstall|upgrade|update)|(?:after|just|by|i) {_VERB}[ey]?"
    r"|(?:fresh|clean|new) install\w*|(?:went|moved) (?:with|to)|ran|running `|wrong (?:\w+ )?(?:model"
    r"|file|version))\b"
    r"|\b(?:in|with|on|since|as of) (?:the )?(?:[\w-]+ ){0,2}v?\d+\.\d+|\b(?:with|in) the (?:latest|new)"
    r"|\bby \w+ing\b|\w=\w|\s--\w",
    re.IGNORECASE,
)
TRIED = _words(r"tried|(?:i|i'd|i'll) (?:\w+ )?try|attempted|tested")
ADVICE = Pattern(
    rf"(?:^\W*(?:\d[.)] )?|[,:] |\b(?:please|first|then|just|and|also|to) )(?:try|{_VERB}[ey]?|follow"
    r"|make sure)\b(?! the (?:issue|ticket))"
    r"(?<!\bus)(?<!\blink)(?<!\bcomment)(?<!^edit)(?<!^update)(?!:)"
    r"|\b(?:you|u) (?:can|could|should|need|must|have to|may|might|will need|'ll need"
    r"|just)\b(?! (?:also )?(?:find|see|read|refer)\b)"
    r"|\b(?:can|could|would) you"
    r" (?:\w+ ){0,2}(?:try|test|give|use|set|install|upgrade|update|add|remove|disable|run (?:\S+ ){1,4}with)"
    r"|\bhave you (?:add|install|updat|enabl|disabl)ed|\b(?:have|did) you tr|\bgive (?:\S+ ){1,5}a (?:try"
    r"|shot|go)|\bwork-? ?around\b"
    r"|\b(?:suggest|recommend)\b|\b(?:must|has to|have to|needs? to) be\b(?! \w+ed\b)|\bonly works? with\b"
    r"|\b(?:fixed|resolved|addressed|available|included|merged) (?:in|by|with|as of)\b"
    r"|\bthe (?:fix|solution) is\b"
    r"|\b(?:has|have) been (?:fixed|updated|merged|released|added|uploaded|published)"
    r"|\b(?:will|should|might) (?:fix|solve|resolve|work|be (?:fixed|good|ok|fine|working|resolved))\b"
    r"|\b(?:pushed|uploaded|released|published|committed|made) (?:a|an|the|some) (?:\w+ ){0,2}(?:fix"
    r"|update|release"
    r"|version|patch)|^\W*(?:(?:i|i've|i have|just|it's|now) ){0,2}fixed\b|^\W*(?:need|ensure"
    r"|update(?! ?:)\b)"
    r"|\b(?:old|older|outdated|wrong) (?:\w+ ){0,2}(?:version|model|file|comfy\w*)|\bout of date|\b(?:is"
    r"|too) (?:old|outdated)",
    re.IGNORECASE,
)
HOUSEKEEPING = _words(
    r"clos(?:e|ing)|re-?open|ticket|feel free|let (?:me|us) know|(?:provide|share|attach|post|send) \w+"
    r"|keep you|were you able|(?:have|had|get) a chance|do (?:you|we|i) (?:still )?need|new issue"
    r"|thanks? (?:you )?for|(?:i|we)(?:'ll| will| am| are|'m|'re)"
)

HAS_THE_PROBLEM = _words(
    rf"(?:same|similar) (?:\w+ )?(?:{_FAULT}|here|thing|situation)|me too|for me|in my case|my {_FAULT}"
    r"|(?:i|i'm|i've|i am|we)(?: \w+){0,2}"
    r" (?:ha[dv]\w*|get\w*|got|hit\w*|ran into|fac\w+|encounter\w*|experienc\w+|see\w*)"
    rf" (?:\w+ ){{0,3}}(?:{_FAULT}|this)|(?:i|i've|i have) (?:\w+ly )?(?:{_CURED}|managed to|got it)"
    r"|i was able to (?:fix|solve|resolve|get)|(?:i|can) confirm|(?:this|that|it) (?:worked|(?:fixed"
    r"|solved) (?:it|my))"
)
SHARES_THE_PROBLEM = _words(
    rf"i(?:'m|'ve| am)? (?:also )?(?:ha[dv]|get|got|hit|fac|ran)\w* (?:\w+ ){{0,2}}(?:same|similar) {_FAULT}"
)
SAME_PROBLEM = _words(rf"same (?:\w+ )?(?:{_FAULT}|here)")
OTHER_PROBLEM = _words(rf"(?:different|another|new|unrelated|separate|other) {_FAULT}")
SPEAKS_AS_STAFF = _words(
    r"internal(?:ly)? (?:ticket|team)|(?:able|unable) to repro\w*|(?:closing|close) (?:this|the|it)"
    r"|our (?:end|side|team)"
    r"|thanks? (?:you )?for (?:report|reach|bring|the report)\w*"
    r"|(?:can|could) you (?:please )?(?:provide|share|give)"
    r"|on my end.{0,40}\b(?:was able|good|fine)|fine on my end|let (?:me|us) know if|request (?:you )?to"
    r"|i (?:just )?pushed"
)
GRATEFUL = _words(r"thanks?|thx|thks|appreciated?|clos(?:e|ed|ing)|(?:for|helps?) (?:anyone|others)")
STILL_STUCK = _words(
    r"any (?:other )?(?:ideas?|help|suggestions?|advice)|not sure what|what (?:else|should i)|please help"
)
POINTS_AT_STEP = Pattern(
    r":$|\b(?:by|with|after|(?:problem|issue|cause|fix|solution) was) \S+ \S|`|https?://", re.IGNORECASE
)
FIRST_PERSON = _words(r"i|my|me|we|our|us|thanks?")
ANNOUNCES = _words(r"(?:was|is|been) (?:fixed|resolved) in")
CONTRAST = _words(r"but|however|unfortunately|though|although|except|yet")
CREDITS_ADVICE = _words(
    r"(?:you|he|she|they|@[\w-]+)"
    r" (?:\w+ )?(?:suggest|mention|said|recommend|provid|link|describ|were right)\w*"
    r"|(?:your|this|that|these|those|the above|the suggested)"
    r" (?:suggestion|advice|fix|workaround|solution|command|step|flag|patch|method|instruction)s?"
    r"|the (?:workaround|suggestion)"
    r"|as (?:suggested|described|advised)|(?:that|this) (?:worked|fixed|solved|resolved|did|works)"
)
SOLVED_IT_ALONE = _words(rf"(?:i|i've|i have) (?:\w+ly )?(?:{_CURED}|figured|found)")
AFTERTHOUGHT = Pattern(r"\W*(?:edit|update|solved|solution)\b\W", re.IGNORECASE)
# The writer has found the fault in their own set-up, which says that it is over.
OWN_FINDING = _words(
    r"(?:i|i've) (?:just |only |simply |also )?(?:needed|had) to|my (?:bad|mistake|fault)|user error"
    r"|(?:problem|issue|error|culprit|cause) was(?! (?:not|still|that i am|reported|closed|opened))"
    r"|turn(?:s|ed) out"
    r"|as a workaround,? i|(?:my|the) (?:temporary )?(?:solution|workaround|fix) (?:is|was)"
    r"|for (?:anyone|anybody|others|those) (?:else )?(?:who|having|with|facing|searching|running)"
)
# What people write who do not write English. Each says that it works now, and none is a question.
SUCCESS_ELSEWHERE = Pattern(
    r"(?<![没未不何么])(?:解决了|已解决|已经解决|可以了|成功了|正常了|搞定了)(?![吗么嘛没])|解決しました|直りました"
    r"|(?<!не )\b(?:помогло|заработало|решено)\b|(?<!no )(?<!não )\b(?:funcionó|funcionou|solucionado"
    r"|resolvido)\b",
    re.IGNORECASE,
)
SOLVED_TAG = Pattern(
    r"^\W*(?:solved|resolved|fixed)\W|[\[(](?:solved|resolved|fixed|已解决)[\])]", re.IGNORECASE
)
ASKS_FOR_FACTS = _words(
    r"internal ticket|still (?:an issue|need|see\w*)|any updates?|same (?:here|issue|problem|error)"
    r"|look(?:ing)? into"
    r"|take a look|investigat\w+"
)
HINT = _words(
    r"works|worked|working|fix(?:ed|es)?|solved|resolved|success\w*|fine|gone|goes away|now"
    r"|(?<!be )able to|no longer"
    r"|sorry for (?:the noise|the trouble|that|bothering)|can (?:compile|build|run|use|train)|helped|solution"
    r"|thanks?|thx|clos(?:e|ing)"
)
IS_FIXED = _words(r"(?:is|was|been|be|and) (?:fixed|resolved)")
YET_TO_TRY = _words(r"(?:will|'ll|going to) (?:\w+ )?(?:try|test|check|give)|no longer (?:have|own|use)")
CONGRATULATES = _words(
    r"(?:glad|great|good|happy|nice) (?:to (?:hear|know|see)|that|it|you)|my pleasure|no (?:worries|problem)"
    r"|you'?re welcome|thanks? (?:\S+ ){0,2}for (?:the |your )?(?:confirm|update|shar|clos)\w*"
)
CLAUSE = Pattern(
    r"[;(]|,? \b(?:but|however|although|though|so|because|since it)\b|, and\b| [-—] ", re.IGNORECASE
)
