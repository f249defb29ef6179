//! Rows as structs.

use std::ops::{Deref, DerefMut};

use rusqlite::{
    OptionalExtension, Params, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Db, Result};

/// A struct that is one row of a table. `record!` implements it for those whose fields are their columns.
pub trait Record: Sized {
    type Id: ToSql + FromSql;
    const SELECT: &str;

    fn read(row: &Row) -> rusqlite::Result<Self>;
    /// Adds the row to its table, and gives it its id.
    fn insert(&mut self, db: &Db) -> Result<()>;
    fn update(&self, db: &Db) -> Result<()>;
}

macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident in $table:literal {
        pub id: $id:ty,
        $(#[$first_doc:meta])* pub $first:ident: $first_type:ty,
        $($(#[$doc:meta])* pub $field:ident: $type:ty,)*
    }) => {
        #[derive(Debug, Clone, PartialEq)]
        $(#[$meta])*
        pub struct $name {
            pub id: $id,
            $(#[$first_doc])* pub $first: $first_type,
            $($(#[$doc])* pub $field: $type,)*
        }

        impl crate::Record for $name {
            type Id = $id;
            const SELECT: &str = concat!("SELECT id, ", stringify!($first $(, $field)*), " FROM ", $table);

            fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut columns = crate::record::Columns::of(row);
                Ok(Self { id: columns.read()?, $first: columns.read()?, $($field: columns.read()?,)* })
            }

            fn insert(&mut self, db: &crate::Db) -> crate::Result<()> {
                const INSERT: &str = concat!(
                    "INSERT INTO ", $table, " (", stringify!($first $(, $field)*), ") VALUES (?",
                    $(", :", stringify!($field),)* ") RETURNING id"
                );
                self.id = db.value(INSERT, rusqlite::params![self.$first $(, self.$field)*])?;
                Ok(())
            }

            fn update(&self, db: &crate::Db) -> crate::Result<()> {
                const UPDATE: &str = concat!(
                    "UPDATE ", $table, " SET ", stringify!($first), " = ?", $(", ", stringify!($field), " = ?",)*
                    " WHERE id = ?"
                );
                db.execute(UPDATE, rusqlite::params![self.$first, $(self.$field,)* self.id]).map(drop)
            }
        }
    };
}

/// Reads a row's columns one after another.
pub struct Columns<'a> {
    row: &'a Row<'a>,
    next: usize,
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a Row<'a>) -> Self {
        Self { row, next: 0 }
    }

    pub fn read<T: FromSql>(&mut self) -> rusqlite::Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> rusqlite::Result<T> {
        Ok(self.read::<Json<T>>()?.0)
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self) -> rusqlite::Result<Option<T>> {
        Ok(self.read::<Option<Json<T>>>()?.map(|json| json.0))
    }
}

/// Returns `?, ?, …` for this many values.
pub fn placeholders(values: usize) -> String {
    vec!["?"; values].join(", ")
}

impl Db {
    /// Reads the row with an id that another row refers to, so a missing row is an error.
    pub fn get<R: Record>(&self, id: R::Id) -> Result<R> {
        self.first("WHERE id = ?", [id])?.ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// Returns the row with the id that it was given.
    pub fn insert<R: Record>(&self, mut row: R) -> Result<R> {
        row.insert(self)?;
        Ok(row)
    }

    /// Stores a row's changes. A task's standing and a run's phase are left out, as each has a writer of its own.
    pub fn save<R: Record>(&self, row: &R) -> Result<()> {
        row.update(self)
    }

    /// Sets `columns`, a list with commas, of one row.
    pub(crate) fn set_columns(
        &self,
        table: &str,
        columns: &str,
        values: &[&dyn ToSql],
        id: &dyn ToSql,
    ) -> Result<()> {
        let sql = format!("UPDATE {table} SET ({columns}) = ({}) WHERE id = ?", placeholders(values.len()));
        self.execute(&sql, [values, &[id]].concat().as_slice()).map(drop)
    }

    pub(crate) fn all<R: Record>(&self, clause: &str, params: impl Params) -> Result<Vec<R>> {
        self.rows(&format!("{} {clause}", R::SELECT), params, R::read)
    }

    pub(crate) fn first<R: Record>(&self, clause: &str, params: impl Params) -> Result<Option<R>> {
        let mut statement = self.connection.prepare_cached(&format!("{} {clause}", R::SELECT))?;
        Ok(statement.query_row(params, R::read).optional()?)
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }
}

/// An enum with no data, stored as its variant's name.
pub struct Name<T>(pub T);

impl<T: Serialize> ToSql for Name<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let quoted = serde_json::to_string(&self.0);
        let quoted = quoted.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        Ok(quoted.trim_matches('"').to_owned().into())
    }
}

impl<T: DeserializeOwned> FromSql for Name<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map(Self).map_err(FromSqlError::other)
    }
}

/// A value stored as JSON text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Json<T>(pub T);

impl<T> Deref for Json<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Json<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        text.map(Into::into).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
