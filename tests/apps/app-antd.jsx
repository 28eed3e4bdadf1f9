// A back office on Ant Design. The address's fragment names the page.
import { BellOutlined, DeleteOutlined, EditOutlined, PlusOutlined, UserOutlined } from "@ant-design/icons";
import * as A from "antd";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { load, SECTIONS, store } from "./shared/data.js";

const options = (labels) => labels.map((label) => ({ label, value: label }));
const numbered = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}`);
const node = (label, ...children) => ({ label, title: label, value: label, children });
const PLACES = [
  node("Europe", node("France", node("Paris"), node("Lyon")), node("Spain", node("Madrid"), node("Seville"))),
  node("Asia", node("India", node("Pune")), node("Japan", node("Tokyo"), node("Kyoto"))),
];
const TEAMS = [node("Sales", node("Retail"), node("Wholesale")), node("Engineering", node("Platform"), node("Mobile"))];
const Item = A.Form.Item;

function Saving({ children, initialValues, format = (values) => values }) {
  const { message } = A.App.useApp();
  const save = (values) => store("saved", format(values)).then(() => message.success("Saved"));
  return (
    <A.Form labelCol={{ span: 6 }} style={{ maxWidth: 640 }} initialValues={initialValues} onFinish={save}>
      {children}
      <Item label={null}><A.Button type="primary" htmlType="submit">Save</A.Button></Item>
    </A.Form>
  );
}

const Stock = () => (
  <Saving>
    <Item label="Product" name="product" rules={[{ required: true }]}><A.Select options={options(numbered("Item", 1000))} /></Item>
    <Item label="Quantity" name="quantity"><A.InputNumber min={1} /></Item>
  </Saving>
);

const Trip = () => (
  <Saving format={(values) => ({ ...values, dates: values.dates?.map((day) => day.format("YYYY-MM-DD")) })}>
    <Item label="Destination" name="place"><A.Cascader options={PLACES} placeholder="Please select" /></Item>
    <Item label="Dates" name="dates"><A.DatePicker.RangePicker /></Item>
    <Item label="Purpose" name="purpose"><A.Input.TextArea /></Item>
  </Saving>
);

const Pricing = () => (
  <Saving initialValues={{ discount: 10, prices: [20, 50], active: false }}>
    <Item label="Discount" name="discount"><A.Slider /></Item>
    <Item label="Price range" name="prices"><A.Slider range step={5} /></Item>
    <Item label="Active" name="active"><A.Switch /></Item>
  </Saving>
);

function Review() {
  const [found, setFound] = useState([]);
  const search = (text) =>
    load("people").then((people) => setFound(text ? people.filter((name) => name.toLowerCase().includes(text.toLowerCase())) : []));
  return (
    <Saving>
      <Item label="Reviewers" name="reviewers">
        <A.Select mode="multiple" options={options(found)} showSearch={{ filterOption: false, onSearch: search }} placeholder="Type a name" />
      </Item>
      <Item label="Team" name="team"><A.TreeSelect treeData={TEAMS} showSearch placeholder="Please select" /></Item>
    </Saving>
  );
}

function Customers() {
  const [rows, setRows] = useState();
  const [adding, setAdding] = useState(false);
  const [form] = A.Form.useForm();
  useEffect(() => void load("customers").then(setRows), []);
  const save = (next) => store("customers", next).then(() => (setRows(next), setAdding(false)));
  const actions = (_, row) => (
    <A.Space>
      <A.Button size="small" icon={<EditOutlined />} />
      <A.Popconfirm title="Delete this customer?" onConfirm={() => save(rows.filter((each) => each !== row))}>
        <A.Button size="small" danger icon={<DeleteOutlined />} />
      </A.Popconfirm>
    </A.Space>
  );
  const columns = [
    { title: "Name", dataIndex: "name", sorter: (a, b) => a.name.localeCompare(b.name) },
    { title: "Email", dataIndex: "email" },
    { title: "Plan", dataIndex: "plan", render: (plan) => <A.Tag>{plan}</A.Tag> },
    { title: "Actions", render: actions },
  ];
  return (
    <>
      <A.Button type="primary" icon={<PlusOutlined />} onClick={() => setAdding(true)}>New customer</A.Button>
      <A.Table rowKey="name" size="small" loading={!rows} dataSource={rows} columns={columns} />
      <A.Modal title="New customer" open={adding} onOk={form.submit} onCancel={() => setAdding(false)}>
        <A.Form form={form} layout="vertical" onFinish={(values) => save([values, ...rows])}>
          <Item label="Name" name="name" rules={[{ required: true }]}><A.Input /></Item>
          <Item label="Email" name="email" rules={[{ type: "email" }]}><A.Input /></Item>
          <Item label="Plan" name="plan"><A.Select options={options(["Free", "Team", "Enterprise"])} /></Item>
          <Item label="Billing" name="billing"><A.Radio.Group optionType="button" options={["Monthly", "Yearly"]} /></Item>
        </A.Form>
      </A.Modal>
    </>
  );
}

const name = location.hash.slice(1);
const Page = { Stock, Trip, Pricing, Review, Customers }[name];
const menu = (labels) => labels.map((label) => ({ key: label, label }));
document.body.style.margin = 0;
createRoot(document.querySelector("#root")).render(
  <A.App>
    <A.Layout style={{ minHeight: "100vh" }}>
      <A.Layout.Header style={{ display: "flex", alignItems: "center", gap: 16 }}>
        <A.Menu theme="dark" mode="horizontal" items={menu(["Home", "Docs", "Support"])} style={{ flex: 1, minWidth: 0 }} />
        <A.Badge count={3}><A.Button shape="circle" icon={<BellOutlined />} /></A.Badge>
        <A.Dropdown menu={{ items: menu(["Profile", "Log out"]) }}><A.Avatar icon={<UserOutlined />} /></A.Dropdown>
      </A.Layout.Header>
      <A.Layout>
        <A.Layout.Sider theme="light" collapsible><A.Menu mode="inline" items={menu(SECTIONS)} /></A.Layout.Sider>
        <A.Layout.Content style={{ padding: 24 }}>
          <A.Breadcrumb items={[{ title: <a href="#">Northwind</a> }, { title: name }]} />
          <A.Card title={name}><Page /></A.Card>
        </A.Layout.Content>
      </A.Layout>
    </A.Layout>
  </A.App>,
);
