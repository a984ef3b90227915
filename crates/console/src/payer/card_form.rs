//! The hosted card form. What is typed into it is never shown again, not even after a mistake.

use maud::{Markup, html};
use umavez_domain::brazil::{Brand, CardNumber};
use umavez_domain::{Card, Expiry};

use crate::page::money;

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
    /// Fails with every field that is wrong.
    pub fn read(&self) -> Result<Card, Vec<&'static Field>> {
        // People copy the expiry as the card prints it, whole, into the first box.
        let (month, year) =
            self.exp_month.split_once('/').unwrap_or((&self.exp_month, &self.exp_year));
        let month = month.trim().parse().ok().filter(|month| (1..=12).contains(month));
        let year = year.trim().parse().ok().filter(|year| matches!(year, 0..=99 | 2000..=2199));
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

pub fn form(amount_cents: i64, mistakes: &[&Field]) -> Markup {
    html! {
        @if !mistakes.is_empty() {
            div #mistakes .notice.bad role="alert" {
                @for field in mistakes { p { (field.mistake) } }
                p { "Nada foi cobrado. Por segurança, digite os dados de novo." }
            }
        }
        form.fields method="post" {
            @for field in &FIELDS {
                @let wrong = mistakes.iter().any(|mistake| mistake.name == field.name);
                label {
                    (field.label)
                    input name=(field.name) autocomplete=(field.autocomplete) placeholder=(field.placeholder)
                        inputmode=[(field.name != "holder_name").then_some("numeric")]
                        required[field.name != "exp_year"]
                        aria-invalid=[wrong.then_some("true")] aria-describedby=[wrong.then_some("mistakes")];
                }
            }
            button.primary { span { "Pagar " (money(amount_cents)) } }
        }
        details {
            summary.muted { "Cartões de teste" }
            dl { @for (number, outcome) in TEST_CARDS { dt { (outcome) } dd { code { (number) } } } }
        }
    }
}
