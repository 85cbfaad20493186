use testlab_sdk::prelude::*;

use crate::query::page_spec;
use crate::{Answer, Collection, Connector, Criterion, Order, Refusal};

const PAGE: usize = 100;

impl Connector {
    /// Asks for the ten newest rows whose `field` is `value`, and gives the oldest of them.
    pub fn find(&self, collection: Collection, field: &str, value: &str) -> Answer<Option<Value>> {
        self.oldest(collection, Criterion::equals(field, value), Some(Order::NewestFirst), |_| true)
    }

    /// As [`find`](Self::find), among the rows that are `wanted`.
    pub(crate) fn oldest(
        &self,
        collection: Collection,
        criterion: Criterion,
        order: Option<Order>,
        wanted: impl Fn(&Value) -> bool,
    ) -> Answer<Option<Value>> {
        let spec = page_spec(&[criterion], order, 0, 10);
        Ok(self.page(collection.path(), &spec)?.map(|rows| rows.into_iter().rfind(wanted)))
    }

    /// Every row that meets `criteria`, read 100 at a time. A listing that repeats itself or goes on past `most_pages`
    /// is a refusal, since a partial list could pass for the whole. If the connector refuses `order`, the rows come in
    /// its default order.
    pub fn list(
        &self,
        collection: Collection,
        criteria: &[Criterion],
        order: Order,
        most_pages: usize,
    ) -> Answer<Vec<Value>> {
        match self.pages(collection.path(), criteria, Some(order), most_pages)? {
            // The fields to sort by depend on the connector's store: the in-memory one has no `createdAt` for assets.
            Err(refusal) if refusal.status == 400 => self.pages(collection.path(), criteria, None, most_pages),
            answer => Ok(answer),
        }
    }

    /// Whatever the connector gives as the first page of `collection`.
    pub fn first_rows(&self, collection: Collection, count: usize) -> Answer<Vec<Value>> {
        self.page(collection.path(), &page_spec(&[], None, 0, count))
    }

    pub(crate) fn pages(
        &self,
        path: &str,
        criteria: &[Criterion],
        order: Option<Order>,
        most_pages: usize,
    ) -> Answer<Vec<Value>> {
        let mut rows = Vec::new();
        for _ in 0..most_pages {
            let page = match self.page(path, &page_spec(criteria, order, rows.len(), PAGE))? {
                Ok(page) => page,
                refused => return Ok(refused),
            };
            let is_last = page.len() < PAGE;
            if !is_last && rows.ends_with(&page) {
                return Ok(Err(self.endless(path, "gives the same page at every offset")));
            }
            rows.extend(page);
            if is_last {
                return Ok(Ok(rows));
            }
        }
        Ok(Err(self.endless(path, &format!("has not ended after {most_pages} pages of {PAGE}"))))
    }

    fn page(&self, path: &str, spec: &Value) -> Answer<Vec<Value>> {
        Ok(self.send("POST", &format!("{path}/request"), Some(spec))?.and_then(|reply| {
            if reply.status != 200 {
                return Err(Refusal::of_status(&reply));
            }
            let rows = reply.json::<Vec<Value>>().ok().filter(|rows| rows.iter().all(Value::is_object));
            rows.ok_or_else(|| Refusal::of_body(&reply, "a JSON list of objects"))
        }))
    }

    fn endless(&self, path: &str, how: &str) -> Refusal {
        Refusal { status: 0, message: format!("{}{path}/request {how}", self.url()) }
    }
}
