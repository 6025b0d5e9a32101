/* What an audit found, for the terminal. With `verbose` every tensor is named. */
#ifndef RUNNER_COMMAND_AUDIT_PAGE_H
#define RUNNER_COMMAND_AUDIT_PAGE_H

#include "framework/audit/audit.h"
#include "framework/audit/scopes.h"
#include "reports/page.h"

/* Each fault, with how often it is caught and where it is missed. */
void audit_page_findings(struct page *page, const struct audit *audit, bool verbose);

/* What the older policy catches and the newer does not. Returns whether there is any.
 * `scope` is where both were audited, or NULL for the baseline's own. */
bool audit_page_losses(struct page *page, const struct audit_scope *scope,
                       const struct audit *older, const struct audit *newer, bool verbose);

#endif
