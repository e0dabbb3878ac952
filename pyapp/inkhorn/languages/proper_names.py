"""Names that are written alike in all languages with Latin letters, and so must come through unchanged."""

from inkhorn.languages.language import words

# Products, firms and people. None is an ordinary English word, so each is a name wherever it has a capital.
ALWAYS_NAMES = words(
    "adidas adobe airbnb airbus aldi alexa amex android audi bing bitcoin bluetooth boeing bosch dell disney "
    "dropbox expedia facebook ferrari figma firefox gmail google honda huawei ikea instagram intel jira "
    "klarna lenovo lidl linux lufthansa mastercard mercedes microsoft mozilla netflix nike nintendo nissan "
    "nokia nvidia panasonic peugeot philips photoshop pinterest porsche reddit renault ryanair salesforce "
    "samsung shopify siemens siri skype snapchat sony spotify starbucks tesco tesla toyota trello uber "
    "ubuntu vodafone volkswagen volvo walmart xbox yahoo "
    "adam ahmed alan alex alice amanda amy andrew andy angela ann anna anne anthony barbara ben benjamin "
    "betty brian carl carlos caroline catherine charles charlie chloe chris christopher claire daniel dave "
    "david deborah diana donald dorothy edward elizabeth ellen emily emma eric fatima fiona fred gary george "
    "greg hannah helen henry ian isabel jacob james jane janet jason jeff jennifer jenny jessica jill jim "
    "joan joe jonathan joseph josh julia julie karen kate katie keith kevin laura lauren liam linda lisa liz "
    "lucy luke margaret maria martha martin mary matthew megan michael michelle mike mohammed nancy natalie "
    "neil nicholas nicole noah oliver olivia omar patricia patrick paul peter philip priya rachel rebecca "
    "richard robert ruth ryan sam samuel sandra sara sarah scott sean sharon simon sophie stephen steve "
    "steven susan thomas tim tina tony wendy william"
)
# Products that are named after a word. At the start of a sentence or in a heading, they may be that word.
WORD_PRODUCTS = words(
    "acrobat amazon apple chrome discord excel java kindle notion oracle outlook python safari slack teams "
    "telegram thunderbird twitter windows word zoom"
)
