//! Rows as structs.

use std::ops::{Deref, DerefMut};

use rusqlite::{
    OptionalExtension, Params, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Db, Result};

/// A struct that is one row of a table. `record!` implements it.
pub trait Record: Sized {
    type Id: ToSql + FromSql;
    const SELECT: &str;
    const INSERT: &str;
    const UPDATE: &str;

    fn read(row: &Row) -> rusqlite::Result<Self>;
    /// The fields in order, and then the id.
    fn values(&self) -> Vec<&dyn ToSql>;
    fn set_id(&mut self, id: Self::Id);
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
            const INSERT: &str = concat!(
                "INSERT INTO ", $table, " (", stringify!($first $(, $field)*), ") VALUES (?",
                $(", :", stringify!($field),)* ") RETURNING id"
            );
            const UPDATE: &str = concat!(
                "UPDATE ", $table, " SET ", stringify!($first), " = ?", $(", ", stringify!($field), " = ?",)*
                " WHERE id = ?"
            );

            fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut column = 0;
                let mut next = || { column += 1; column };
                Ok(Self { id: row.get(0)?, $first: row.get(next())?, $($field: row.get(next())?,)* })
            }

            fn values(&self) -> Vec<&dyn rusqlite::ToSql> {
                vec![&self.$first, $(&self.$field,)* &self.id]
            }

            fn set_id(&mut self, id: $id) {
                self.id = id;
            }
        }
    };
}

impl Db {
    /// For an id that another row refers to, so a missing row is an error.
    pub fn get<R: Record>(&self, id: R::Id) -> Result<R> {
        self.first("WHERE id = ?", [id])?.ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// Returns the row with the id that it was given.
    pub fn insert<R: Record>(&self, mut row: R) -> Result<R> {
        let mut values = row.values();
        values.pop();
        let id = self.value(R::INSERT, values.as_slice())?;
        row.set_id(id);
        Ok(row)
    }

    pub fn save<R: Record>(&self, row: &R) -> Result<()> {
        self.execute(R::UPDATE, row.values().as_slice()).map(drop)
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
