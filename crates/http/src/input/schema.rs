//! What a body's OpenAPI schema says about how to read it. The documents and the reader use the
//! same declaration, so they cannot disagree about which fields exist or which are secret.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

/// The schema keyword under which a field's type states its [`Role`]. No published document has it.
pub const ROLE: &str = "x-role";
/// The schema keyword under which a field's type gives the schema to write wherever it is used.
pub const INLINE: &str = "x-inline";

/// What a type says about every field that has it, whatever the field is called.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It may decide money, so a misspelling of its name is refused.
    #[default]
    Ordinary,
    /// It decides neither money nor the key, so a misspelling is just an unknown field.
    Label,
    /// A label that is accepted and never read, so its value is not kept.
    Unread,
    /// Leaving it out means "all of it", so an empty value must not pass for an absent one.
    Amount,
    IdempotencyKey,
    CardNumber,
    /// Any other value that is never kept, such as a security code.
    Secret,
}

#[derive(Default)]
pub struct Schema {
    pub kind: Kind,
    pub role: Role,
    /// Whether its object must have it.
    pub required: bool,
    /// It is text with no format, pattern or list of choices.
    pub is_free_text: bool,
    /// Whether its own rule accepts the empty string.
    may_be_empty: bool,
}

#[derive(Default)]
pub enum Kind {
    /// With no fields, it is an object that may hold anything.
    Object(BTreeMap<String, Schema>),
    List(Box<Schema>),
    Text,
    Number {
        may_be_quoted: bool,
    },
    Boolean,
    #[default]
    Unknown,
}

/// Stands for whatever lies in an unknown field or a free-form object.
static UNKNOWN: Schema = Schema {
    kind: Kind::Unknown,
    role: Role::Ordinary,
    required: false,
    is_free_text: false,
    may_be_empty: false,
};

impl Schema {
    pub fn of<T: ToSchema>() -> Self {
        let mut components = Vec::new();
        T::schemas(&mut components);
        Self::new(&json!(T::schema()), &json!(BTreeMap::from_iter(components)))
    }

    /// `components` holds the schemas that a `$ref` can name.
    pub fn new(json: &Value, components: &Value) -> Self {
        let choices = json["oneOf"].as_array().map_or(&[][..], Vec::as_slice);
        let referred = json["$ref"].as_str().and_then(|name| name.rsplit('/').next());
        let is_optional = choices.iter().any(|choice| choice["type"] == "null");
        let present = choices.iter().find(|choice| is_optional && choice["type"] != "null");
        if let Some(inner) = present.or(json.get(INLINE)).or(referred.map(|name| &components[name]))
        {
            return Self::new(inner, components);
        }
        let first = choices.first().unwrap_or(json);
        let kind = match first["type"].as_str().or(first["type"][0].as_str()) {
            Some("object") => Kind::Object(Self::fields(json, components)),
            Some("array") => Kind::List(Self::new(&json["items"], components).into()),
            Some("string") => Kind::Text,
            Some("integer" | "number") => {
                Kind::Number { may_be_quoted: json["oneOf"][1]["type"] == "string" }
            }
            Some("boolean") => Kind::Boolean,
            _ => Kind::Unknown,
        };
        let limited = ["format", "pattern", "enum"].iter().any(|rule| json.get(rule).is_some());
        let is_free_text = matches!(kind, Kind::Text) && !limited;
        Self {
            is_free_text,
            may_be_empty: is_free_text && json["minLength"].as_u64().unwrap_or(0) == 0
                || json["enum"].as_array().is_some_and(|choices| choices.contains(&json!(""))),
            role: Role::deserialize(&json[ROLE]).unwrap_or_default(),
            required: false,
            kind,
        }
    }

    fn fields(json: &Value, components: &Value) -> BTreeMap<String, Self> {
        let names = json["required"].as_array().map_or(&[][..], Vec::as_slice);
        let properties = json["properties"].as_object().into_iter().flat_map(Map::iter);
        let field = |(name, property): (&String, _)| {
            let required = names.iter().any(|required| required == name);
            (name.clone(), Self { required, ..Self::new(property, components) })
        };
        properties.map(field).collect()
    }

    pub fn field(&self, name: &str) -> &Self {
        match &self.kind {
            Kind::Object(fields) => fields.get(name).unwrap_or(&UNKNOWN),
            _ => &UNKNOWN,
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Object(fields) if fields.contains_key(name))
    }

    /// Whether it is an object that may hold anything.
    pub fn is_free_form(&self) -> bool {
        matches!(&self.kind, Kind::Object(fields) if fields.is_empty())
    }

    pub fn item(&self) -> &Self {
        match &self.kind {
            Kind::List(item) => item,
            _ => &UNKNOWN,
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.role, Role::CardNumber | Role::Secret)
    }

    pub fn has_card(&self) -> bool {
        match &self.kind {
            Kind::Object(fields) => fields.values().any(Self::has_card),
            Kind::List(item) => item.has_card(),
            _ => self.role == Role::CardNumber,
        }
    }

    /// Whether `json` has every field that this object requires.
    pub fn is_complete(&self, json: &Value) -> bool {
        let Kind::Object(fields) = &self.kind else { return json.is_array() };
        fields.iter().all(|(name, field)| !field.required || !json[name].is_null())
    }

    /// Whether `""` in this field means that it is absent, as it does in a form left unfilled.
    ///
    /// It never does in a flag, because PHP writes `false` that way, and the default may be true.
    /// Nor does it in an amount or a key, which would refund everything or run unprotected.
    pub fn empty_text_is_absent(&self) -> bool {
        !self.required
            && !self.may_be_empty
            && matches!(self.kind, Kind::Text | Kind::Number { .. })
            && !matches!(self.role, Role::Amount | Role::IdempotencyKey)
    }

    /// Whether `[]` here means `{}`. PHP writes an empty object that way.
    pub fn empty_list_is_object(&self) -> bool {
        matches!(&self.kind, Kind::Object(fields) if fields.values().all(|field| !field.required))
    }
}
