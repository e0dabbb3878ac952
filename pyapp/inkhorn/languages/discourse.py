"""The words by which a sentence leans on another, or shows that it holds a decision or a conclusion.

Each entry is a pattern for text in lower case, with | between its choices. A choice must start a word, and
ends one only where it says so with \\b. An entry that is empty never matches.
"""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Discourse:
    # What a sentence needs beside it.
    leaning: str = ""  # at its start: "But", "The company"
    pointing: str = ""  # at its start: "This was refused"
    restriction: str = ""  # at its start: it limits the sentence before
    excluding: str = ""  # in a heading under which things are not so
    earlier_message: str = ""  # the line that dates a mail which is quoted in another
    pronouns: str = ""  # whole words
    impersonal: str = ""  # at its start: a pronoun that stands for nothing, as in "It was agreed"
    openers: str = ""  # whole words that start a subject, in a language that may leave the subject out
    keeps_subjects: bool = False
    claim: str = ""  # something that the text goes on to judge
    denial: str = ""  # at the start of the sentence after one that is not true
    condition: str = ""  # whole words
    hearsay: str = ""  # the text does not vouch for it
    refusal: str = ""  # the answer to a claim
    proposal: str = ""
    the_proposal: str = ""  # points back to one
    # What makes it matter.
    meeting: str = ""  # near the top of minutes
    decision: str = ""
    conclusion: str = ""
    demand: str = ""  # what a letter or a contract asks or grants
    routine: str = ""  # greetings, attendance, small print
    key_heading: str = ""
    minor_heading: str = ""
    framing: str = ""  # whole words that only frame what a reader asks to hear about


@cache
def cue(pattern: str, *, whole: bool = False) -> re.Pattern[str]:
    """In scripts without spaces, a word may start anywhere."""
    start = r"(?<![^\W\u0e00-\u0eff\u3000-\u9fff])"
    return re.compile(rf"{start}(?:{pattern})" + r"\b" * whole if pattern else "(?!)")


def discourse_of(language: str) -> Discourse:
    return _TABLES.get(language) or Discourse()


_TABLES = {
    "en": Discourse(
        leaning=r"(?:but|however|and|so|also|yet|instead|therefore|thus|hence|still|otherwise|then|others?"
        r"|another|both|neither|such|often|nor|nevertheless|nonetheless|that|these|those|in (?:that"
        r"|this) case|(?:as a result|by contrast|in contrast|for example|for instance"
        r"|on the other hand)(?! of| to)|(?:if|despite|after|because of|for) (?:this|that|so|not),)\b"
        r"|this (?!(?:agreement|contract|lease|licen[cs]e|policy|report|paper|study|review|document|letter"
        r"|work|article|notice|guide|proposal|year|month|week|morning|spring|summer|autumn|winter)\b)"
        r"|the (?:latter|former|two|pair|couple|firm|chain|group|business|bank|club|team|party|agency|man"
        r"|woman|company|boy|girl|victim|suspect|condition|drug|figure|same|\d+-year-old)\b(?! of)"
        r"|(?:the|a) (?:second|third|fourth|last) (?:is|was|one|option)\b"
        r"|(?:all|most|some|none|many|each) (?:of (?:them|these|those)|are|were|have|had)\b"
        r"|.*, (?:he|she|they|it) \w+\W*$|.{0,120}\b(?:this[,.]|(?:this|that) (?:amount|sum)\b"
        r"|this (?:after|before|in|at|on|by|until|and|when)\b)",
        pointing=r"(?:this|that|it) (?:was|is|has been)\b(?! \w+ (?:that|to)\b)",
        restriction=r"(?:however|except|unless|provided (?:that|always)|only (?:if|when)|but (?:only|not)"
        r"|(?:the only|an|one) exception)\b|(?:this|that|these|it|the \w+) (?:\w+ )?(?:(?:does|do|shall"
        r"|will) not apply|(?:only appl|appl\w+ only)|(?:is|are) (?:subject to|conditional|limited to)"
        r"|(?:is|are) (?:not|only) \w+ (?:only )?(?:if|when|unless|where)\b|excludes?\b)",
        excluding=r"(?:not|n['’]t) (?:\w+ )?(?:cover|includ|insur|allow|permit|accept|eligible|pay|do\b)"
        r"|exclusions|excluded|prohibit|forbidden|don['’]ts|out of scope|non-goals|to avoid|myths?$"
        r"|rejected|^risks?$",
        earlier_message=r"sent: .*\d|on .{8,120} wrote:$",
        pronouns="he|she|it|they|his|her|its|their|him|them",
        impersonal=r"it (?:is|was|has been|will be|would be|may be) (?:\w+ly )?(?:agreed|resolved|decided"
        r"|noted|recommended|proposed|concluded|clear|important|better|best|possible|necessary|essential"
        r"|likely)\b",
        keeps_subjects=True,
        claim=r"myth\b|misconception|rumou?r|(?:many|some|most) (?:\w+ )?(?:believe|think|assume|say"
        r"|claim)|(?:widely|commonly|often|popularly) (?:believed|said|thought|assumed|claimed)"
        r"|popular belief|you (?:told us|said|say|claimed|claim|stated) that"
        r"|(?:hoped|expected|assumed) (?:that|the) .* would",
        denial=r"(?:but |however, |yet )?(?:(?:this|that|it|none of (?:this|that))(?: \w+)? (?:is|was"
        r"|turned out to be|proved)(?:n['’]t| not| simply not)? (?:true|false|wrong|untrue|so\b|the case"
        r"|a myth|a lie|nonsense)|(?:neither|none of (?:it|this|that)) happened|(?:it|this|that) (?:did not"
        r"|didn['’]t|never) happen|that(?:['’]s| is) what\b|not (?:so|true|quite)\b|wrong\b|false\b"
        r"|(?:it|they|there) (?:is|are|was|were|do|does|did|has|have)(?: not|n['’]t)\.$"
        r"|no[.,]|in (?:fact|reality|truth)\b"
        r"|(?:\w+ ){1,4}(?:den(?:y|ies|ied)|disputes?d?) (?:this|that|it|the \w+)[.,])",
        condition="if|unless|except|provided that|only when",
        hearsay=r"(?:said|says?|alleg\w+|claim(?:ed|s that)|accused|according to"
        r"|believes?|thinks?|assumes?)\b",
        refusal=r"(?:we|i) (?:\w+ )?(?:cannot|are (?:\w+ )?unable|do not (?:agree|accept)|found no)\b",
        proposal=r"propos(?:ed|es)|suggest(?:ed|s)|moved (?:that|to)|asked for|requested|wanted to"
        r"|has asked to|(?:one|another) option is",
        the_proposal=r"(?:the|this|that|his|her|their|\w+['’]s) (?:proposal|motion|suggestion|request|item"
        r"|idea|amendment)\b(?! to| for| that| of)",
        meeting=r"minutes\b|present:|attend(?:ees|ance)|apologies|called to order|agenda|meeting notes",
        decision=r"(?:agreed|decided|resolved|voted)(?: \w+ly| \d\S*(?: to \d+)?)?(?: (?:not )?to| that| on"
        r"|:)|(?:was|were|is|are|been|be) (?:\w+ly |not )?(?:agreed|decided|resolved|carried\b(?! out)"
        r"|passed)|approved|rejected|postponed|deferred|adopted|elected|appointed|authori[sz]ed|declined"
        r"|defeated|decision(?::| was)|resolution:|action(?: item)?:|consensus"
        r"|(?:motion|proposal|amendment) (?:carrie|passe|faile|fell|was lost)|^(?:carried|passed|agreed"
        r"|lost)(?: unan\w+| \d.{0,12})?\W*$|(?:was|were) (?:withdrawn|refused|turned down|tabled"
        r"|not (?:supported|accepted|seconded))|(?:committee|board|council|meeting|members|group|team"
        r"|we) (?:chose|selected|accepted|awarded|opted|settled on)",
        conclusion=r"in (?:conclusion|summary|short|sum)\b|to (?:sum up|conclude)|overall,|on balance|(?:we"
        r"|i|(?:the|this|our) (?:\w+ )?(?:report|review|study|paper|committee|panel|group|team|results"
        r"|findings|analysis|audit)) (?:\w+ly |therefore |thus |also )?(?:recommend|conclude|propose"
        r"|advise|(?<!\bi )(?:show|find|found)\w* that)|it is (?:therefore )?recommended"
        r"|(?:our|main) (?:recommendation|conclusion|finding)|recommendation(?: \d+)?:|^(?:grand )?total \|",
        demand=r"i am writing|we are writing|(?:we|i) (?:regret|have decided|hereby|ask|request|must"
        r"|confirm|(?:\w+ )?cannot|are (?:\w+ )?unable)"
        r"|(?:you|tenant) (?:must|will need|need to|owe|shall|are required)|please (?:pay|send"
        r"|return|sign|let)|shall (?:pay|be paid)|(?:is|are) (?:due|payable)|terminat|no later than|(?:will"
        r"|shall) (?:increase|rise|end)|hereby",
        routine=r"^(?:dear|yours|sincerely|kind regards|best|present:|apologies|attend\w+:|thanks?\b"
        r"|copyright|scroll down|(?:photo|figure|table|source|fig\.) ?[:\d])|minutes of .{0,60}(?:approved"
        r"|agreed|adopted)|(?:approv|adopt)\w+ (?:of )?the (?:minutes|agenda)|agenda was|adjourn"
        r"|^(?:from|to|cc|sent|date): |^(?:hi|hello)\b[^.!?]*$|^sent from my|^on .{8,120} wrote:$"
        r"|original message|this (?:e-?mail|message)\b.{0,60}(?:confidential|in error)|intended recipient"
        r"|do not hesitate|all rights reserved|click here|\((?:pictured|left|right|above|below)\b",
        key_heading=r"conclu|recommend|summary|abstract|decision|resolution|actions?\b|findings|next steps"
        r"|outcome|verdict|key points|takeaways|way forward",
        minor_heading=r"references|bibliography|acknowledg|appendix|annex|contents|glossary|related work"
        r"|footnotes|(?:rejected|considered) (?:options|alternatives|ideas)|(?:options"
        r"|alternatives) (?:considered|rejected)|myths?$|attendees|present$",
        framing="about|focus(?:es)?|should|please|these|those|when|where|will|into|more|most|only|article"
        "|text|summary|summari[sz]e|intended|audience|readers?",
    ),
    "de": Discourse(
        leaning=r"(?:aber|doch|jedoch|und|auch|außerdem|zudem|deshalb|daher|darum|dennoch|trotzdem|dabei"
        r"|dafür|damit|dadurch|davon|dazu|dagegen|dann|danach|dort|dies|diese[nms]|andere|beide|solche|sonst"
        r"|stattdessen|das (?:ist|war|sei|gilt|heißt)|(?:das|die|der) (?:unternehmen|firma|konzern|kette"
        r"|mann|frau|\d+-jährige))\b|dieser? (?!vertrag|bericht|studie|arbeit|vereinbarung)",
        pointing=r"(?:das|dies|dem) (?:wurde|wird)\b",
        restriction=r"(?:dies|das|diese \w+) (?:gilt|gelten) (?:\w+ )?(?:nicht|nur)\b|ausgenommen|ausnahme"
        r"|es sei denn|voraussetzung|allerdings",
        excluding=r"nicht (?:versichert|enthalten|erlaubt|gestattet)|ausschlüsse|ausgeschlossen|verbot",
        earlier_message=r"gesendet: .*\d|am .{8,60} schrieb .*:$",
        pronouns="er|sie|es|seine?[mnrs]?|ihre?[mnrs]?|ihm|ihn",
        impersonal=r"es (?:gibt|gab|wurde|wird|gilt)\b",
        keeps_subjects=True,
        claim=r"mythos|irrtum|gerücht|viele (?:\w+ )?glauben",
        denial=r"(?:doch |aber )?(?:(?:das|dies) (?:stimmt (?:so )?nicht|ist (?:falsch|nicht wahr))|falsch"
        r"|tatsächlich)",
        proposal=r"schl(?:ug|ägt) .*vor\b|beantragt|regte? .*an\b|vorgeschlagen|möchte",
        the_proposal=r"(?:der|dieser|dem|den|sein|ihr) (?:antrag|vorschlag|punkt)\b(?! auf| zu)",
        meeting="protokoll|niederschrift|anwesend|tagesordnung|teilnehme",
        decision=r"beschl(?:ossen|ießt|ießen|oss|uss)|angenommen|abgelehnt|genehmigt|vertagt|verschoben"
        r"|gewählt|bewilligt|vereinbart|entschieden|beauftragt|zugestimmt|einigte",
        conclusion=r"zusammenfassend|fazit|insgesamt (?:zeigt|ist|lässt)|wir empfehlen|empfehlen wir"
        r"|empfiehlt|wird empfohlen|zu dem (?:schluss|ergebnis)|ergebnisse zeigen",
        demand=r"hiermit|bitte (?:über|zahlen|senden|teilen)|wir bitten|bitten wir|fällig|kündig|spätestens"
        r"|verpflichtet|beträgt|erhöht sich|leider",
        routine=r"^(?:sehr geehrte|liebe[r ]|mit freundlichen|anwesend|entschuldigt|vielen dank)"
        r"|^(?:von|an|gesendet): |diese (?:e-mail|nachricht)\b.{0,60}(?:vertraulich|irrtümlich)"
        r"|zur verfügung\.$|(?:protokoll|tagesordnung) .{0,60}(?:genehmigt|angenommen)",
        key_heading=r"fazit|zusammenfassung|empfehlung|schluss|beschl[uü]ss|ergebnis|aufgaben"
        r"|nächste schritte",
        minor_heading="literatur|quellen|anhang|inhalt|danksagung|glossar",
    ),
    "fr": Discourse(
        leaning=r"(?:mais|cependant|toutefois|pourtant|et|aussi|donc|ainsi|puis|ensuite|sinon|cela|ceci|ce"
        r"|cet|cette|ces|celui|celle|ceux|d['’]autres|en revanche|c['’]est|l['’]entreprise|la société"
        r"|le groupe)\b(?! (?:rapport|contrat|étude|article))",
        pointing=r"(?:cela|ceci|elle) (?:a été|est)\b",
        restriction=r"sauf|toutefois|à condition|à moins|sous réserve|.{0,30} ne s['’]applique",
        excluding=r"exclusions|non (?:couvert|compris|inclus)|pas (?:couvert|compris|garanti)|interdi",
        earlier_message=r"envoyé\s?: .*\d|le .{8,120} a écrit\s?:$",
        pronouns="ils?|elles?|son|sa|ses|leurs?|lui",
        impersonal=r"il (?:y a|faut|s['’]agit|convient|(?:est|a été) (?:décidé|convenu|recommandé|proposé))",
        keeps_subjects=True,
        claim=r"mythe|idée reçue|rumeur|beaucoup (?:pensent|croient)",
        denial=r"(?:mais |or )?(?:c['’]est faux|ce n['’]est pas (?:vrai|le cas)|faux|en réalité"
        r"|il n['’]en est rien|(?:\S+ ){1,3}(?:dément|a démenti))",
        proposal=r"propos[eé]\b|sugg[eè]r|suggéré|a demandé",
        the_proposal=r"(?:la|cette|sa|ce) (?:proposition|motion|demande|point)\b(?! d)",
        meeting=r"procès-verbal|compte[ -]rendu|présents|ordre du jour",
        decision=r"décid[eé]|décision|approuv[eé]|adopt[eé]|rejet[eé]|report[eé]|élue?s?\b|convenu"
        r"|autoris[eé]|voté",
        conclusion=r"en (?:conclusion|résumé|somme)|pour conclure|nous (?:recommandons|concluons|préconisons"
        r"|montrons)|recommande\b|est recommandé|résultats montrent",
        demand=r"par la présente|nous vous (?:informons|prions de|demandons)|veuillez (?!agréer)|au plus tard"
        r"|résili|s['’]engage|payable|je vous demande",
        routine=r"^(?:madame,|monsieur,|cher|cordialement|présents|excusés)|agréer|votre disposition"
        r"|^(?:de|à|envoyé)\s?: |ce (?:courriel|message)\b.{0,60}(?:confidentiel|par erreur)"
        r"|(?:procès-verbal|compte[ -]rendu) .{0,60}(?:approuvé|adopté)",
        key_heading=r"conclusion|recommandation|résumé|synthèse|décision|actions|préconisation",
        minor_heading="références|bibliographie|annexe|sommaire|remerciements|table des",
    ),
    "es": Discourse(
        leaning=r"(?:pero|sin embargo|además|por (?:eso|ello|tanto)|est[eao]s?|es[eao]s?|otr[oa]s|amb[oa]s"
        r"|la (?:empresa|compañía|cadena)|el grupo)\b(?! (?:informe|contrato|estudio|artículo))",
        restriction=r"salvo|excepto|no obstante|siempre que|.{0,30} no (?:se aplica|será de aplicación)",
        excluding=r"exclusiones|no (?:cubre|incluye|está cubierto)|prohibi",
        pronouns="él|ellas?|ellos|sus?",
        openers="el|la|los|las|una?|se",
        claim=r"mito\b|rumor|mucha gente cree",
        denial=r"(?:pero )?(?:(?:esto |eso )?(?:no es (?:cierto|verdad|así)|es falso)|falso|en realidad)",
        proposal=r"propuso|propone|sugi[re]|solicit[óa]\b",
        the_proposal=r"(?:la|esta|su) (?:propuesta|moción|solicitud)\b(?! de)",
        meeting=r"acta\b|asistentes|orden del día",
        decision=r"acord[óa]|acuerda|decidi[óde]|aprob[óa]|aprueba|rechaz[óa]|aplaz[óa]|pospu|elegid",
        conclusion=r"en (?:conclusión|resumen|definitiva)|recomendamos|concluimos|recomienda"
        r"|resultados muestran",
        demand=r"por la presente|le (?:informamos|comunicamos|rogamos)|deberá|a más tardar|se obliga",
        routine=r"^(?:estimad|atentamente|asistentes|un saludo)|su disposición|acta .{0,40}anterior",
        key_heading="conclusi|recomendaci|resumen|acuerdos|decisiones",
        minor_heading="referencias|bibliografía|anexo|índice|agradecimientos",
    ),
    "it": Discourse(
        leaning=r"(?:ma|però|tuttavia|inoltre|quindi|ciò|quest[oaie]|altri|entrambi|l['’]azienda"
        r"|la società)\b",
        pronouns="lui|lei|loro|ess[oaie]|su[oae]|suoi",
        openers="il|lo|la|l|i|gli|le|un[oa]?|si",
        claim=r"mito\b|luogo comune",
        denial="(?:ma )?(?:non è (?:vero|così)|è falso|falso|in realtà)",
        proposal="propone|proposto|sugger",
        the_proposal=r"(?:la|questa) (?:proposta|mozione|richiesta)\b(?! d)",
        meeting="verbale|presenti|ordine del giorno",
        decision="deliber|decis[oai]|decide|approva|respint|rinviat|elett[oai]",
        conclusion="in (?:conclusione|sintesi)|raccomand|concludiamo|risultati mostrano",
        demand="con la presente|entro il|si impegna|dovrà|comunichiamo",
        routine="^(?:gentile|egregio|cordiali|distinti|presenti)",
        key_heading="conclusion|raccomandazion|sintesi|riassunto|decisioni",
        minor_heading="bibliografia|riferimenti|allegat|indice|ringraziamenti",
    ),
    "pt": Discourse(
        leaning=r"(?:mas|porém|contudo|no entanto|além disso|por isso|is[st]o|es[st][ea]s?|a empresa)\b",
        pronouns="el[ea]s?|seus?|suas?",
        openers="os?|as?|uma?",
        claim=r"mito\b|boato",
        denial="(?:mas )?(?:(?:isso |isto )?(?:não é verdade|é falso)|falso|na verdade)",
        proposal="propôs|propõe|sugeriu",
        the_proposal=r"(?:a|esta) (?:proposta|moção)\b(?! d)",
        meeting=r"ata\b|presentes|ordem d",
        decision="deliber|decidi|aprov[ao]|rejeit|adiad|eleit[oa]",
        conclusion="em (?:conclusão|resumo|suma)|recomenda|concluímos|conclui-se",
        demand="informamos|deverá|solicitamos|obriga-se",
        routine="^(?:prezad|exm[oa]|atenciosamente|presentes)",
        key_heading="conclus|recomendaç|resumo|decisões",
        minor_heading="referências|bibliografia|anexo|índice|agradecimentos",
    ),
    "nl": Discourse(
        leaning=r"(?:maar|echter|toch|ook|en|dus|daar\w*|dit|dat|deze|die|anderen|beide|het bedrijf)\b",
        pronouns="hij|zij|ze|haar|hun|hem|^zijn|^het (?:is|heeft|was|verwacht)",
        keeps_subjects=True,
        claim="mythe|fabel|misverstand",
        denial="(?:maar )?(?:(?:dat|dit) (?:klopt niet|is niet waar|is onjuist)|onjuist|in werkelijkheid)",
        proposal=r"stel(?:t|de) voor",
        the_proposal=r"(?:het|dit) voorstel\b(?! om| van)",
        meeting="notulen|aanwezig|agenda",
        decision="beslo(?:ten|ot)|besluit|goedgekeurd|aangenomen|verworpen|afgewezen|uitgesteld|afgesproken",
        conclusion="samenvattend|kortom|concluder|adviseren|bevelen .*aan",
        demand="hierbij|uiterlijk|verzoeken|verplicht",
        routine=r"^(?:geachte|beste|met vriendelijke|aanwezig|afwezig)|notulen .{0,60}(?:goedgekeurd"
        r"|vastgesteld)",
        key_heading="conclusie|aanbeveling|samenvatting|besluit|actie",
        minor_heading="literatuur|bronnen|bijlage|inhoud",
    ),
    "ro": Discourse(
        leaning=r"(?:dar|însă|totuși|de asemenea|astfel|ac[ea]+st\w*|compania)\b",
        pronouns="el|ea|ei|ele",
        claim=r"mit(?:ul)?\b",
        denial="(?:nu este adevărat|fals|în realitate)",
        proposal="propus|propune",
        meeting="proces[ -]verbal|ordinea de zi|prezenți",
        decision="hotăr|decis|aprob|respins|amânat",
        conclusion="în concluzie|recomand",
        key_heading="concluzi|recomand|rezumat",
        minor_heading="bibliografie|anex|cuprins",
    ),
    "pl": Discourse(
        leaning=r"(?:ale|jednak|ponadto|dlatego|to|ten|ta|te|firma|spółka)\b",
        pronouns="on[aeio]?|jego|jej|ich",
        claim=r"mit\b",
        denial="(?:to nieprawda|nieprawda|w rzeczywistości)",
        proposal="zaproponowa",
        meeting="protokół|obecni|porządek obrad",
        decision="postanowi|zdecydowa|uchwal|zatwierdz|odrzuc|przyję[tl]|przełożo",
        conclusion="podsumowując|zaleca|rekomend",
        key_heading="wniosk|podsumowanie|streszczenie|zalecenia|rekomendacje",
        minor_heading="bibliografia|załącznik|spis treści",
    ),
    "ru": Discourse(
        leaning=r"(?:но|однако|а|и|также|поэтому|кроме того|эт(?:о|от|а|и)|компания)\b",
        pronouns="он[аио]?|его|е[её]|их",
        claim=r"миф\b",
        denial="(?:это не так|это неправда|на самом деле)",
        proposal="предложил",
        meeting="протокол|присутствовали|повестка",
        decision="решили|решено|постановили|утвер[дж]|одобр|отклон|перенес",
        conclusion="таким образом|в заключение|рекоменду",
        key_heading="вывод|заключение|рекомендаци|аннотация|решени",
        minor_heading="литератур|приложение|содержание",
    ),
    "ar": Discourse(
        leaning=r"[وف]?(?:لكن\w*|لذلك|كما|أما|هو|هي|هم|هذا|هذه|ذلك|تلك|إلا|غير أن|أضاف\w?)\b",
        restriction=r"و?(?:إلا|باستثناء|بشرط|لا ينطبق|لا يسري)\b",
        denial=r"و?(?:لكن )?(?:هذا غير صحيح|في الواقع|نف[ىت])\b",
        proposal="و?اقترح",
        the_proposal="الاقتراح|المقترح",
        meeting="محضر|الحضور|جدول الأعمال",
        decision="و?(?:قرر|تقرر|وافق|اتفق|رفض|تأجيل|الموافقة)",
        conclusion="و?(?:نوصي|يوصي|توصي|في الختام|ختاما)",
        key_heading="الخلاصة|الخاتمة|التوصيات|القرارات|ملخص",
        minor_heading="المراجع|الملحق|المحتويات",
    ),
    "zh": Discourse(
        leaning="但|然而|不过|因此|此外|这|這|该|該|其|他|她|它",
        claim="误区|谣言|迷思",
        denial="其实|事实上|这是错",
        restriction="但|除非|前提是",
        excluding="除外|免除|禁止",
        proposal="提议|建议|申请",
        the_proposal="[该此的](?:项)?(?:提议|建议|申请|议案)",
        routine="^(?:出席|参会|缺席)",
        meeting="纪要|会议记录|出席",
        decision="决定|決定|通过了|一致通过|批准|否决|同意|推迟",
        conclusion="总之|综上|我们建议|结果表明",
        key_heading="结论|結論|建议|摘要|总结|决议",
        minor_heading="参考文献|附录|目录|致谢",
    ),
    "ja": Discourse(
        leaning="しかし|だが|また|そのため|これ|それ|この|その|彼|同社",
        claim="迷信|俗説",
        denial="実際には|これは誤り",
        proposal="提案し",
        meeting="議事録|出席者",
        decision="決定|承認|可決|否決|合意|延期|こととし",
        conclusion="結論として|以上のことから|推奨|提言",
        key_heading="結論|まとめ|要旨|提言|決定事項",
        minor_heading="参考文献|付録|目次|謝辞",
    ),
}
