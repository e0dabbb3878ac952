"""Words that stand alone with a capital and are no names: the heads of columns, notices, and greetings.

A price list or a "Guten Morgen" has no other words. None of these is an English word, or a common name.
"""

from inkhorn.languages.language import words

CAPITALISED = {
    "de": words(
        "achtung angebot anschrift anzahl artikel ausgaben bemerkung beschreibung bestellung betrag betreff "
        "bezeichnung danke einheit einnahmen einzelpreis fällig geburtsdatum gesamt gesamtbetrag gesamtpreis "
        "grüße gute guten herzliche kosten kunde kündigung letzte lieferung mahnung mehrwertsteuer menge "
        "miete mitarbeiter monat mwst nachname nummer preis rechnung steuer stück summe uhrzeit umsatz "
        "verboten vertrag vielen vorname vorsicht willkommen zahlung zeitraum"
    ),
    "es": words(
        "apellido apellidos atención bienvenido buenas cantidad concepto contrato correo descripción "
        "descuento dirección factura fecha gastos gracias hola ingresos nombre pedido precio producto "
        "prohibido teléfono unidad unidades ventas"
    ),
    "fr": words(
        "année bienvenue bonjour bonsoir catégorie commande courriel dépenses désignation devis échéance "
        "facture interdit libellé loyer montant numéro prénom produit quantité recettes référence téléphone "
        "ttc unité ventes"
    ),
    "it": words(
        "attenzione benvenuto buonasera buongiorno cognome descrizione fattura grazie importo indirizzo "
        "prezzo prodotto quantità scadenza sconto totale vietato"
    ),
    "nl": words(
        "aantal achternaam bedankt bedrag btw factuur goedemorgen korting naam omschrijving prijs totaal "
        "voornaam welkom woonplaats"
    ),
    "pl": words("dziękuję faktura ilość imię kwota nazwa nazwisko razem sprzedawca uwaga wartość"),
    "pt": words(
        "atenção desconto descrição endereço fatura morada obrigada obrigado olá preço produto quantidade "
        "sobrenome"
    ),
    "ro": words(
        "atenție bună cantitate denumire descriere factura factură mulțumesc nume preț prenume produs valoare"
    ),
}
