"""Greetings and thanks. They are often all that a person types, and too short for the classifier."""

import re
import unicodedata

# A phrase of several languages counts most for the first of them here.
_PHRASES = {
    "en": "hello|hi|hey|good morning|good afternoon|good evening|good night|goodbye|bye|see you|welcome|"
    "thanks|thank you|please|sorry|excuse me|yes|how are you",
    "es": "hola|buenos días|buenos dias|buenas|adiós|adios|hasta luego|bienvenido|bienvenida|gracias|"
    "muchas gracias|por favor|de nada|lo siento|sí|qué tal|cómo estás",
    "fr": "bonjour|bonsoir|salut|coucou|bonne nuit|au revoir|à bientôt|bienvenue|merci|s'il vous plaît|"
    "de rien|désolé|oui|ça va",
    "de": "hallo|guten morgen|guten tag|guten abend|gute nacht|grüß gott|moin|tschüss|auf wiedersehen|"
    "willkommen|danke|vielen dank|bitte|entschuldigung|ja|nein|wie geht's",
    "pt": "olá|oi|bom dia|boa tarde|boa noite|tchau|adeus|bem-vindo|obrigado|obrigada|por favor|de nada|"
    "desculpe|não|tudo bem",
    "it": "ciao|salve|buongiorno|buonasera|buonanotte|arrivederci|benvenuto|grazie|prego|per favore|scusa|"
    "sì|come stai",
    "nl": "hallo|hoi|goedemorgen|goedemiddag|goedenavond|doei|tot ziens|welkom|bedankt|dank je|dank u|"
    "alstublieft|ja",
    "ru": "привет|здравствуйте|доброе утро|добрый день|добрый вечер|пока|до свидания|спасибо|пожалуйста|"
    "извините|да|нет",
    "uk": "привіт|вітаю|доброго ранку|добрий день|до побачення|дякую|будь ласка",
    "bg": "здравей|здравейте|добро утро|добър ден|довиждане|благодаря|да",
    "pl": "cześć|witaj|dzień dobry|dobry wieczór|dobranoc|do widzenia|dziękuję|dzięki|proszę|przepraszam",
    "tr": "merhaba|selam|günaydın|iyi akşamlar|hoşça kal|teşekkürler|teşekkür ederim|lütfen|evet|hayır",
    "ro": "bună|bună ziua|salut|la revedere|mulțumesc|mulţumesc",
    "sv": "hej|hej då|god morgon|välkommen|tack|ja",
    "da": "hej|godmorgen|goddag|farvel|velkommen|mange tak|ja",
    "no": "hei|hallo|god morgen|ha det|velkommen|takk|tusen takk|ja",
    "fi": "hei|moi|terve|hyvää huomenta|näkemiin|tervetuloa|kiitos",
    "cs": "ahoj|dobrý den|na shledanou|děkuji|prosím",
    "sk": "ahoj|dobrý deň|dovidenia|ďakujem|prosím",
    "hu": "szia|jó reggelt|jó napot|viszlát|köszönöm",
    "ca": "hola|bon dia|adéu|gràcies",
    "id": "halo|selamat pagi|selamat siang|selamat malam|terima kasih",
    "vi": "xin chào|tạm biệt|cảm ơn",
    "tl": "kumusta|salamat",
    "sw": "jambo|habari|karibu|asante",
    "ar": "مرحبا|أهلا|السلام عليكم|شكرا",
    "fa": "سلام|خداحافظ|ممنون",
}
_LONGEST = 60  # characters of a text
_WORD = re.compile(r"\w+(?:['-]\w+)*")


def greeting_languages(text: str) -> list[str]:
    """Those in which the text is a greeting or thanks. One more word, such as a name, may follow."""
    text = text.strip()
    if len(text) > _LONGEST:
        return []
    words = _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    for phrase in (" ".join(words), " ".join(words[:-1])):
        if found := [code for code, phrases in _PHRASES.items() if phrase in phrases.split("|")]:
            return found
    return []
