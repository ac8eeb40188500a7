-- A shop's schema. inputs.py appends its transactions.
SET AUTOCOMMIT OFF;
CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR, address VARCHAR, bought INT);
CREATE TABLE products (id INT PRIMARY KEY, name VARCHAR, price DECIMAL(8, 2), stock INT);
CREATE TABLE orders (id INT PRIMARY KEY, customer INT REFERENCES customers, shipped BOOLEAN);
CREATE TABLE items (order_id INT REFERENCES orders, product INT REFERENCES products, quantity INT);
CREATE VIEW best_sellers AS
  SELECT products.name, SUM(quantity * price) AS revenue FROM items JOIN products ON product = products.id
  GROUP BY products.name ORDER BY revenue DESC LIMIT 20;
