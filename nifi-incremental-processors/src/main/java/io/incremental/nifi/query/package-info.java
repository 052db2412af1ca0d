/** Works out from the text of a query which of its rows a change to one of its tables can touch. */
@NullMarked
package io.incremental.nifi.query;

import org.jspecify.annotations.NullMarked;
