/** The contracts for what a warehouse runs on its own schedule: a merge task, and the refresh of a dynamic table. */
@NullMarked
package io.incremental.nifi.schedule;

import org.jspecify.annotations.NullMarked;
