//! Customers, and how a form changes what is stored.

use super::methods::{attach, card};
use super::routes::*;
use crate::rules::prelude::*;

pub fn a_default_method_is_one_of_the_customers_own(s: &Session) -> Outcome {
    let default = "invoice_settings[default_payment_method]";
    let customer = made(&submit(s, "/customers", &format!("{VISA}&{default}=pm_card_visa")))?;
    let method = customer.string("/invoice_settings/default_payment_method")?;
    act(s, &customer, "", &format!("{default}={}", card(s)?)).expect(400)?;

    make(s, &format!("/payment_methods/{method}/detach"), "")?;
    reread(s, &customer)?
        .has(json!({"invoice_settings": {"default_payment_method": null}}))
        .map(drop)
}

pub fn a_deleted_customer_can_be_read_and_nothing_more(s: &Session) -> Outcome {
    let id = make(s, "/customers", "email=a@example.com")?;
    let (path, method) = (format!("/customers/{id}"), made(&attach(s, "pm_card_visa", &id))?.id()?);
    let unpaid = open(s, &format!("payment_method={method}&customer={id}"))?;
    let gone = json!({"id": id, "object": "customer", "deleted": true});
    same("the deleted customer", s.call(Method::DELETE, &path).expect(200)?, &gone)?;

    same("the deleted customer", s.get(&path).expect(200)?, &gone)?;
    audit_rows(s, "/customers", 0)?;
    submit(s, &path, "name=Ana").expect(404)?;
    let missing = json!({"code": "resource_missing", "param": "customer"});
    error(&pay_with(s, &format!("{method}&customer={id}")), 400, missing)?;
    act(s, &unpaid, "/confirm", "").expect(400)?;
    audit_dollars(s, 0)
}

pub fn an_update_keeps_what_it_leaves_out_and_clears_what_it_leaves_empty(s: &Session) -> Outcome {
    let form = "name=Ana+%26+Z%C3%A9&phone=123&email=a@example.com&tax_exempt=exempt&metadata[a]=1&metadata[b]=2\
                &address[line1]=Rua+Um&address[line2]=3&shipping[name]=Ana&shipping[address][city]=Recife";
    let customer = made(&submit(s, "/customers", form))?;
    let update = |form: &str| act(s, &customer, "", form);
    let form =
        "phone=&email=&tax_exempt=&shipping=&address[line1]=Rua+Dois&metadata[a]=&metadata[c]=3";
    update(form).expect(200)?.has(json!({
        "name": "Ana & Zé", "phone": null, "email": null, "tax_exempt": "none", "shipping": null,
        "address": {"line1": "Rua Dois", "line2": null}, "metadata": {"a": null, "b": "2", "c": "3"},
    }))?;
    same("the metadata", &update("metadata=").expect(200)?["metadata"], json!({}))?;

    update(&Vec::from_iter((0..50).map(|key| format!("metadata[{key}]=v"))).join("&"))
        .expect(200)?;
    for too_much in [
        "metadata[50]=v".into(),
        format!("metadata[{}]=", "k".repeat(41)),
        format!("metadata[0]={}", "v".repeat(501)),
    ] {
        update(&too_much).expect(400)?;
    }
    Ok(())
}
