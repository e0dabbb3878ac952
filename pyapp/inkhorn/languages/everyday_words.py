"""The words in which people ask, beside those in which English leases, letters and notices answer."""

# They say nothing of what a question is about.
ASKING_WORDS = """
    a about am an and any anything are as at be been being by can could did do does for from get got had
    has have he her his how i if in is it its many may me much must my of on or our please s shall she
    should so t tell that the their them there these they this those to us was we were what when where
    which who whom whose why will with won would you your
"""

# They help to find a passage, but one that lacks them may well answer.
LIGHT_WORDS = """
    able allowed also back big called come document ever every far give go happen kind letter like long make
    name need not often okay old out own possible put really required say some soon still supposed take text
    type up use want way son daughter wife husband
"""
# So may one that lacks these, but it is no ground for a yes or a no.
STATE_WORDS = "available free provided"

# A word before a line's colon stands for any on that line. Those after it differ: a cat is no dog.
RELATED_WORDS = """
    pet animal: dog cat bird
    child children kid minor baby
    guest visitor: friend partner family
    vehicle park garage: car van motorbike
    bike bicycle cycle
    flat apartment premises property dwelling home house
    lease tenancy agreement contract
    landlord lessor owner
    tenant lessee renter
    employee staff worker
    employer boss manager supervisor
    cost price fee charge pay paid payable amount owe: cheap cheapest expensive dearest
    salary wage earn remuneration compensation
    refund repay repaid reimburse return back
    deposit bond security
    fine penalty late overdue arrears
    raise increase rise up
    lower reduce decrease discount
    due deadline latest payable
    cancel terminate end quit leave notice resign vacate move
    start begin commence effect
    expire end term until
    renew extend
    sublet sublease assign airbnb lodger
    fix repair maintain maintenance broken defect
    decorate alter alteration: paint drill
    smoke tobacco: cigarette vape
    noise quiet loud: music party
    enter entry access inspect visit visitor
    bill utilities: electricity gas water heating internet
    rubbish trash garbage waste bin
    allow permit prohibit forbid consent permission
    holiday vacation leave off
    sick ill illness
    doctor physician
    medicine drug medication tablet dose
    contact call phone telephone write reach number
    complain complaint dispute appeal object
    buy bought purchase order
    sell sold sale
    deliver ship send sent arrive
    warranty guarantee
    insure insurance cover
    bring carry
    appointment meeting
    hours open close
    job position role
    age old: oldest youngest
    quantity stock units inventory
    live address: city town
    lose lost replace replacement
    sign sincerely faithfully regards wrote
"""

# A sentence that has only one side of a line does not answer a question about the other.
OPPOSITES = """
    start begin began commence | end finish complete expire
    arrive arrival | depart departure
    minimum | maximum
"""

# Who "I" is, in a contract that names its parties so.
ASKING_PARTIES = "Tenant Lessee Renter Resident Employee Borrower Customer Buyer Client Member Policyholder"

# Superlatives, each with the column that it means if the question names none.
HIGHEST = {
    **dict.fromkeys(("highest", "most", "largest", "biggest", "greatest", "maximum", "top", "longest"), ""),
    **dict.fromkeys(("most expensive", "dearest"), "price"),
    "oldest": "age",
}
LOWEST = {
    **dict.fromkeys(("lowest", "least", "smallest", "fewest", "minimum", "shortest"), ""),
    **dict.fromkeys(("least expensive", "cheapest"), "price"),
    "youngest": "age",
}
# They ask for a figure that is worked out from several rows.
SUMMING_WORDS = "total sum average mean median altogether combined overall difference"
