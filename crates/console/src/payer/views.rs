//! What the payer sees in each state of a payment.

use axum::http::StatusCode;
use chrono::TimeDelta;
use maud::{Markup, html};
use umavez_domain::brazil::{Boleto, BrCode, DeclineReason, sao_paulo_time};
use umavez_domain::{Payment, Status};
use umavez_http::wire::qr_png_base64;

use super::barcode;
use super::card_form::{self, TypedCard};
use crate::page::{self, copy_button, money};

pub fn payment(payment: &Payment, typed: Option<&TypedCard>) -> Markup {
    let order = &payment.meta.merchant;
    let amount = money(payment.price.gross_cents(), payment.price.amount.currency());
    let (title, content) = match (payment.status(), payment.pix_code(), payment.boleto()) {
        (Status::Pending, Some(code), _) => ("Pague com Pix", pix(&code.br_code)),
        (Status::Pending, _, Some(slip)) => ("Pague o boleto", boleto(slip)),
        (Status::Pending, ..) => ("Pague com cartão", card_form::form(&amount, typed)),
        (Status::RequiresAction, ..) => ("Confirme a compra", challenge(payment)),
        _ => outcome(payment),
    };
    // It may be paid, settled or refunded elsewhere while the page is open.
    let live = payment.status().standing().is_live() && !payment.awaits_card();
    let content = html! {
        header {
            p.amount { (amount) }
            @if payment.installments() > 1 {
                p.muted { "em " (payment.installments()) " parcelas" }
            }
            @if let Some(description) = &order.description { p { (description) } }
            @if let Some(customer) = &order.customer { p.muted { (customer.name) } }
            (deadline(payment))
        }
        (content)
    };
    frame(title, live, content)
}

/// The last minute in which the payer can act.
fn deadline(payment: &Payment) -> Markup {
    html! {
        @if let Some(due_at) = payment.due_at().filter(|_| payment.status().awaits_payer()) {
            @let last = sao_paulo_time(due_at - TimeDelta::milliseconds(1));
            p.deadline { "Válido até " b { (last.format("%d/%m/%Y, às %H:%M")) } " " span { "(horário de Brasília)" } }
        }
    }
}

pub fn problem(status: StatusCode) -> Markup {
    let (title, advice) = match status.as_u16() {
        404 => ("Pagamento não encontrado", "Confira o endereço, ou peça um novo link à loja."),
        ..500 => ("Não entendemos o formulário", "Nada foi cobrado. Volte e tente de novo."),
        _ => ("Serviço indisponível", "Recarregue a página em instantes para ver o pagamento."),
    };
    frame(title, false, html! { p.notice.bad role="alert" { (advice) } })
}

fn frame(title: &str, live: bool, content: Markup) -> Markup {
    let body = html! {
        p.sandbox { b { "Sandbox." } " Ambiente de teste: nenhum dinheiro real é movimentado. Não use dados reais." }
        main.card data-live[live] { h1 { (title) } (content) }
        footer.brand { (page::brand()) }
    };
    page::document("pt-BR", title, &["payer.css"], body)
}

fn pix(code: &BrCode) -> Markup {
    html! {
        img.qr alt="QR Code do Pix" src={ "data:image/png;base64," (qr_png_base64(code)) };
        (code_to_pay("Pix copia e cola", code.as_str()))
    }
}

fn boleto(boleto: &Boleto) -> Markup {
    html! {
        (barcode::svg(&boleto.barcode))
        dl { dt { "Vencimento" } dd { (boleto.due_date.format("%d/%m/%Y")) } }
        (code_to_pay("Linha digitável", &boleto.formatted_line()))
    }
}

fn code_to_pay(name: &str, code: &str) -> Markup {
    html! {
        section.code { h2.muted { (name) } code #code { (code) } }
        form.choices method="post" {
            (copy_button("code", "Copiar código", "Código copiado."))
            button.primary { "Simular pagamento" }
        }
    }
}

fn challenge(payment: &Payment) -> Markup {
    html! {
        p.notice.info {
            "O banco pede a autenticação 3DS do cartão"
            @if let Some(card) = payment.card() { " final " b { (card.last4) } }
            ". Escolha como este teste termina."
        }
        form.choices method="post" {
            button.primary name="outcome" value="pass" { "Autenticar" }
            button.bad name="outcome" value="fail" { "Falhar" }
        }
    }
}

fn outcome(payment: &Payment) -> (&'static str, Markup) {
    let (title, tone, sentence) = match payment.status() {
        Status::Paid if payment.refunded_cents() > 0 => {
            ("Pagamento estornado em parte", "info", "A loja devolveu parte do valor.")
        }
        Status::Paid => ("Pagamento aprovado", "good", "A loja recebeu o pagamento."),
        Status::Authorized => {
            ("Pagamento autorizado", "good", "O valor fica reservado até a loja confirmar.")
        }
        Status::Failed => ("Pagamento recusado", "bad", decline(payment)),
        Status::Expired => ("Pagamento expirado", "warn", "O prazo acabou e nada foi cobrado."),
        Status::Canceled => ("Pagamento cancelado", "warn", "A loja cancelou a cobrança."),
        Status::Refunded => ("Pagamento estornado", "info", "A loja devolveu o valor."),
        _ => ("Pagamento em análise", "info", "O banco ainda não respondeu. Não pague de novo."),
    };
    let content = html! {
        p.notice.(tone) role="status" { (sentence) }
        (returned_amounts(payment))
        @if let Some(url) = &payment.return_url { a.button href=(url) { "Voltar para a loja" } }
    };
    (title, content)
}

/// The money that the shop did not take, or gave back.
fn returned_amounts(payment: &Payment) -> Markup {
    let (Some(paid), amount) = (payment.paid(), payment.price.amount) else { return html! {} };
    let lines = [
        ("Reservado e não cobrado", payment.asked_cents() - amount.cents()),
        ("Estornado", paid.refunded_cents),
        ("Estorno em andamento", paid.refunding_cents),
    ];
    let lines = Vec::from_iter(lines.into_iter().filter(|(_, cents)| *cents > 0));
    html! {
        @if !lines.is_empty() {
            dl { @for (name, cents) in lines { dt { (name) } dd { b { (money(cents, amount.currency())) } } } }
        }
    }
}

fn decline(payment: &Payment) -> &'static str {
    match payment.decline().map(|decline| decline.reason) {
        Some(DeclineReason::InsufficientFunds) => "O cartão não tem saldo ou limite suficiente.",
        Some(DeclineReason::ExpiredCard) => "O cartão está vencido.",
        Some(DeclineReason::AuthenticationFailed) => "A autenticação 3DS falhou.",
        // Whoever holds a stolen card is not told that the bank knows.
        _ => "O banco não autorizou o pagamento.",
    }
}
