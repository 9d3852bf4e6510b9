// Has the server take the luck out of the games that still hold it, one at a time.
async function measureTheRest(note) {
  try {
    for (let left = 1; left; ) {
      ({ left } = await request("api/luck", {}));
      note.textContent = `Taking the luck out: ${left} to go…`;
    }
    location.reload();
  } catch (error) {
    note.textContent = error.message;
  }
}

if (byId("measuring")) measureTheRest(byId("measuring"));
