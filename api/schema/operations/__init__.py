"""The root fields. Each resolver authorises, calls one function of a lower layer and shapes the result."""
