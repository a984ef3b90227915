//! The hosted card form. The number and the security code are never sent back, not even after a
//! mistake. The browser keeps those itself, since the page's script posts the form in place.

use maud::{Markup, html};
use umavez_domain::brazil::{Brand, CardNumber};
use umavez_domain::{Card, Expiry};

pub const TEST_CARDS: [(&str, &str); 6] = [
    ("4242 4242 4242 4242", "Aprovado"),
    ("4000 0000 0000 3220", "Pede o 3DS"),
    ("4000 0000 0000 0002", "Recusado"),
    ("4000 0000 0000 9995", "Sem limite"),
    ("4000 0000 0000 9979", "Roubado"),
    ("4000 0000 0000 0119", "Em análise"),
];

#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct TypedCard {
    number: String,
    holder_name: String,
    exp_month: String,
    exp_year: String,
    cvv: String,
}

pub struct Field {
    name: &'static str,
    label: &'static str,
    autocomplete: &'static str,
    placeholder: &'static str,
    mistake: &'static str,
}

static FIELDS: [Field; 5] = [
    Field {
        name: "number",
        label: "Número do cartão",
        autocomplete: "cc-number",
        placeholder: "0000 0000 0000 0000",
        mistake: "O número do cartão não é válido. Confira os dígitos.",
    },
    Field {
        name: "holder_name",
        label: "Nome no cartão",
        autocomplete: "cc-name",
        placeholder: "Como está impresso",
        mistake: "Informe o nome que está no cartão.",
    },
    Field {
        name: "exp_month",
        label: "Mês",
        autocomplete: "cc-exp-month",
        placeholder: "MM",
        mistake: "O mês de validade vai de 01 a 12.",
    },
    Field {
        name: "exp_year",
        label: "Ano",
        autocomplete: "cc-exp-year",
        placeholder: "AA",
        mistake: "O ano de validade tem 2 ou 4 dígitos, como 30 ou 2030.",
    },
    Field {
        name: "cvv",
        label: "CVV",
        autocomplete: "cc-csc",
        placeholder: "123",
        mistake: "O código de segurança (CVV) tem 3 dígitos, ou 4 no Amex.",
    },
];

impl TypedCard {
    fn expiry(&self) -> (Option<u32>, Option<i32>) {
        // People copy the expiry as the card prints it, whole, into the first box.
        let (month, year) =
            self.exp_month.split_once('/').unwrap_or((&self.exp_month, &self.exp_year));
        let month = month.trim().parse().ok().filter(|month| (1..=12).contains(month));
        let year = year.trim();
        let is_year = |number: &i32| matches!((year.len(), number), (2, 0..) | (4, 2000..=2199));
        (month, year.parse().ok().filter(is_year))
    }

    /// What may be shown again in a field. Digits in the wrong box could be card data, so they are not.
    fn to_show_in(&self, field: &Field) -> Option<String> {
        match field.name {
            "holder_name" if !self.holder_name.contains(char::is_numeric) => {
                Some(self.holder_name.clone())
            }
            "exp_month" => self.expiry().0.map(|month| format!("{month:02}")),
            "exp_year" => self.expiry().1.map(|year| format!("{year:02}")),
            _ => None,
        }
    }

    /// Fails with every field that is wrong.
    pub fn read(&self) -> Result<Card, Vec<&'static Field>> {
        let (month, year) = self.expiry();
        let number = CardNumber::parse(&self.number).ok();
        let brand = number.as_ref().map_or(Brand::Unknown, CardNumber::brand);
        let right = [
            number.is_some(),
            !self.holder_name.is_empty(),
            month.is_some(),
            year.is_some(),
            brand.accepts_security_code(&self.cvv),
        ];
        match (number, month.zip(year)) {
            (Some(number), Some((month, year))) if right == [true; 5] => Ok(Card {
                number,
                security_code: self.cvv.clone(),
                expiry: Expiry::new(month, year),
                test_outcome: None,
            }),
            _ => Err(FIELDS
                .iter()
                .zip(right)
                .filter_map(|(field, right)| (!right).then_some(field))
                .collect()),
        }
    }
}

/// `typed` is what was last sent, if it had mistakes.
pub fn form(amount: &Markup, typed: Option<&TypedCard>) -> Markup {
    let mistakes = typed.and_then(|typed| typed.read().err()).unwrap_or_default();
    html! {
        @if !mistakes.is_empty() {
            div #mistakes .notice.bad role="alert" {
                @for field in &mistakes { p { (field.mistake) } }
                p { "Nada foi cobrado." span.unscripted { " Por segurança, digite o número e o CVV de novo." } }
            }
        }
        form #card.fields method="post" data-keeps-input {
            @for field in &FIELDS {
                @let wrong = mistakes.iter().any(|mistake| mistake.name == field.name);
                label {
                    (field.label)
                    input name=(field.name) autocomplete=(field.autocomplete) placeholder=(field.placeholder)
                        inputmode=[(field.name != "holder_name").then_some("numeric")]
                        value=[typed.and_then(|typed| typed.to_show_in(field))]
                        required[field.name != "exp_year"]
                        aria-invalid=[wrong.then_some("true")] aria-describedby=[wrong.then_some("mistakes")];
                }
            }
            button.primary { span { "Pagar " (amount) } }
        }
        details {
            summary.muted { "Cartões de teste" }
            dl { @for (number, outcome) in TEST_CARDS { dt { (outcome) } dd { code { (number) } } } }
        }
    }
}
